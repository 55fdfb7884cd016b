"""What becomes of libcu++'s headers in a port."""

OF_CCCL = r"cuda/[\w/]+"
# By header, the standard library's that takes its place.
STANDARD = {
    f"cuda/std/{name}": name
    for name in """algorithm array cassert cfloat climits cmath complex cstddef cstdint cstdlib cstring functional
    initializer_list iterator limits memory numeric optional ratio string_view tuple type_traits utility
    variant""".split()  # noqa: SIM905
} | {f"cuda/{name}": name for name in ("cmath", "functional", "type_traits", "utility")}
# These have none in C++17 that a kernel can use, and are left out. Each name in them is ported or refused by itself.
DROPPED = frozenset(
    f"cuda/{name}"
    for name in """atomic barrier latch mdspan memory pipeline semaphore version std/atomic std/barrier std/bit
    std/latch std/mdspan std/semaphore std/span std/version""".split()  # noqa: SIM905
)
