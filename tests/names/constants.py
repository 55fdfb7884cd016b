"""CUDA's enumerators and flags, by the family that each belongs to."""

import re

from porting_kit.translate import tables

_HEADERS = "cstdio", "cublas_v2.h", "cublasLt.h", "cufft.h", "curand.h", "cusolverDn.h", "cusparse.h"
HEADERS = "".join(f"#include <{name}>\n" for name in _HEADERS)
_FAMILIES = re.compile(
    r"CUDA_(?=[RC]_)|CUDA_EMULATION|CUBLAS_(?!API)[A-Z]+|CUFFT_|CURAND_(?!H_)[A-Z]+"
    r"|CUBLASLT_|CUSPARSE_[A-Z]+|CUSOLVER(DN)?_(?!COMMON)[A-Z]+"
    r"|cuda(Error|DevAttr|ComputeMode|DeviceSchedule|Device(?=Blocking|Map)|FuncCache|HostAlloc|HostRegister(?!$)|MemAdvise"
    r"|MemAttach|MemLocationType|MemoryType|SharedMemBankSize|Limit|AddressMode|FilterMode|ReadMode"
    r"|GraphNodeType|GraphExecUpdate(?!Result)|GraphMemAttr|StreamCaptureMode|StreamCaptureStatus|MemPoolAttr|MemPoolReuse"
    r"|MemAccessFlagsProt|AccessProperty|DevP2PAttr"
    r"|BoundaryMode|ResourceType|ChannelFormatKind|Array(?!GetInfo))(?=[A-Z])"
)
FAMILY_OF = {name: found[0] for name in sorted(tables.cuda_names()) if (found := _FAMILIES.match(name))}


def printing(names):
    return HEADERS + "int main() {\n" + "".join(f'    printf("%ld\\n", long({name}));\n' for name in names) + "}"
