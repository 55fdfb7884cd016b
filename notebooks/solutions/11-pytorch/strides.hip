#include <hip/hip_runtime.h>
#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

template <typename T>
__global__ void swish_kernel(const T *x, T *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] / (1 + exp(-x[i]));
}

torch::Tensor swish(torch::Tensor input) {
    TORCH_CHECK(input.is_cuda(), "the input must be on the GPU");
    auto x = input.contiguous();
    auto y = torch::empty(x.sizes(), x.options());
    int n = x.numel();
    AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "swish", [&] {
        swish_kernel<<<(n + 127) / 128, 128, 0, at::cuda::getCurrentCUDAStream()>>>(
            x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), n);
    });
    return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("swish", &swish); }
