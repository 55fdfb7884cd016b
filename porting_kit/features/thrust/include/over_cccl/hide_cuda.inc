// Thrust is to take the compiler for a plain one in both passes, or it would reach for PTX.
#pragma push_macro("__CUDA__")
#undef __CUDA__
#pragma push_macro("__CUDACC__")
#undef __CUDACC__
#pragma push_macro("__NVCC__")
#undef __NVCC__
#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
