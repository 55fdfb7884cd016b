// Thrust is to take the compiler for a plain one in both passes, unless the program needs libcu++'s PTX.
#pragma push_macro("__CUDA__")
#pragma push_macro("__CUDACC__")
#pragma push_macro("__NVCC__")
#pragma push_macro("__CUDA_ARCH__")
#ifndef PK_CCCL_WITH_PTX
#undef __CUDA__
#undef __CUDACC__
#undef __NVCC__
#undef __CUDA_ARCH__
#endif
