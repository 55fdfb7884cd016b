"""What the recorder does after a call into a real solver: cuSOLVER, hipSOLVER or oneMKL's LAPACK.

Each piece of C++ is for recording/native/wrapped_solver_call.h.
"""

import re

from porting_kit.features.library import with_arguments

_TYPES = {"S": (0, 4), "D": (1, 8), "C": (4, 8), "Z": (5, 16)}  # as a cudaDataType, and in bytes
_OF_REAL = {"ungqr": "orgqr", "unmqr": "ormqr", "heevd": "syevd", "heevj": "syevj"}
# The parameters after the handle, as far as the workspace, and those of the routine's `_bufferSize`.
PARAMETERS = {
    "getrf": ("m n a lda work pivots", "m n a lda size"),
    "potrf": ("fill n a lda work", "fill n a lda size"),
    "geqrf": ("m n a lda tau work", "m n a lda size"),
    "orgqr": ("m n k a lda tau work", "m n k a lda tau size"),
    "ormqr": ("side op m n k a lda tau c ldc work", "side op m n k a lda tau c ldc size"),
    "syevd": ("job fill n a lda values work", "job fill n a lda values size"),
    "syevj": ("job fill n a lda values work", "job fill n a lda values size"),
    "gesvd": ("job_u job_v m n a lda values u ldu v ldv work", "m n size"),
    "gesvdj": ("job economy m n a lda values u ldu v ldv work", "job economy m n a lda values u ldu v ldv size"),
    "Xgetrf": ("options m n type a lda pivots compute work", "options m n type a lda compute size"),
    "Xpotrf": ("options fill n type a lda compute work", "options fill n type a lda compute size"),
    "Xgeqrf": ("options m n type a lda of_tau tau compute work", "options m n type a lda of_tau tau compute size"),
}
_PARAMETERS_OF_MKL = {
    "getrf": "m n a lda pivots",
    "potrf": "fill n a lda",
    "syevd": "job fill n a lda values",
    "gesvd": "job_u job_v m n a lda values u ldu v ldv",
}
OF_VENDORS = (
    rf"(cu|hip)solverDn(?:([SDCZ])(?!X)|(?=X))({'|'.join([*PARAMETERS, *_OF_REAL])})(_bufferSize)?"
    r"|(?:cu|hip)solverDnX(?:syevj|gesvdj)Get(Sweeps|Residual)"
)
_OF_MKL = rf"_ZN6oneapi3mkl6lapack5({'|'.join(_PARAMETERS_OF_MKL)}|heevd)E(?!.*6buffer).*?P(St7complexI)?([fd]).*"

_MATRIX, _SQUARE = "{{TYPE, {a}.pointer(), {m}, {n}, {lda}}}", "{{TYPE, {a}.pointer(), {n}, {n}, {lda}}}"
_EIGENVECTORS = f"normalize_eigenvectors({_SQUARE}, IS_LOWER, HAS_VECTORS, {{values}}.pointer());"
_SVD = f"normalize_svd({_MATRIX}, {{values}}.pointer(), "
_VECTORS = "{{JOB_U, {u}.pointer(), {ldu}}}, {{JOB_V, {v}.pointer(), {ldv}}}"
_NORMAL_FORMS = {
    "getrf": f"normalize_lu({_MATRIX}, {{pivots}}.pointer(), PIVOT_BYTES);",
    "potrf": f"normalize_cholesky({_SQUARE}, IS_LOWER);",
    "syevd": _EIGENVECTORS,
    "syevj": _EIGENVECTORS,
    "gesvd": f"{_SVD}{_VECTORS}, true);",
    "gesvdj": f"{_SVD}{re.sub('JOB_.', 'JACOBI_JOB', _VECTORS)}, false);",
}
_IN_CUDA = {
    "JACOBI_JOB": "!(HAS_VECTORS) ? 'N' : int({economy}) ? 'S' : 'A'",
    "IS_LOWER": "int({fill}) == 0",
    "HAS_VECTORS": "int({job}) == 1",
    "JOB_U": "{job_u}.letter()",
    "JOB_V": "{job_v}.letter()",
}
_IN_HIP = _IN_CUDA | {"IS_LOWER": "int({fill}) == 122", "HAS_VECTORS": "int({job}) == 202"}
_IN_MKL = {
    "IS_LOWER": "{fill}.letter() == 1",
    "HAS_VECTORS": "{job}.letter() == 1",
    "JOB_U": '"NAOS"[{job_u}.letter() & 3]',
    "JOB_V": '"NAOS"[{job_v}.letter() & 3]',
    "PIVOT_BYTES": "8",
}


def afterwards(symbol: str) -> str:
    if found := re.fullmatch(_OF_MKL, symbol):
        routine, kind = _OF_REAL.get(found[1], found[1]), 4 * bool(found[2]) + (found[3] == "d")
        # The event and the queue come first.
        return with_arguments(_normalizing(routine, _IN_MKL | {"TYPE": str(kind)}), _PARAMETERS_OF_MKL[routine], 2)
    if not (found := re.fullmatch(OF_VENDORS, symbol)):
        return ""
    vendor, letter, routine, is_query, figure = found.groups()
    if figure:
        return f"answer_figure<{'int' if figure == 'Sweeps' else 'double'}>(given[2]);"
    of_routine, of_query = PARAMETERS[routine := _OF_REAL.get(routine, routine)]
    if is_query:
        count, element_bytes = ("int", _TYPES[letter][1]) if letter else ("size_t", 1)
        return with_arguments(f"answer_size<{count}>({{size}}, {element_bytes});", of_query, 1)
    own = {"TYPE": str(_TYPES[letter][0]), "PIVOT_BYTES": "4"} if letter else {"TYPE": "{type}", "PIVOT_BYTES": "8"}
    normalizing = _normalizing(routine.removeprefix("X"), (_IN_CUDA if vendor == "cu" else _IN_HIP) | own)
    return with_arguments(f"note_workspace({{work}}.pointer()); {normalizing}", of_routine, 1)


def _normalizing(routine: str, meanings: dict[str, str]) -> str:
    code = f"wait(), {_NORMAL_FORMS[routine]}" if routine in _NORMAL_FORMS else ""
    for word, meaning in meanings.items():
        code = code.replace(word, meaning)
    return code
