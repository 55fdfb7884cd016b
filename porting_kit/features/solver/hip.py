"""Where hipSOLVER differs from cuSOLVER by more than a name."""

from porting_kit.translate.translation import Translation


def rewrite(translation: Translation) -> None:
    """cuSOLVER's header brings cuBLAS's along."""
    translation.headers.append("#include <hipblas/hipblas.h>")
