#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>

template <class T> __global__ void scale_kernel(const T *x, T *y, double a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i];
}
__global__ void count_kernel(const float *x, int *total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && x[i] > 0.5f) atomicAdd(total, 1);
}

torch::Tensor scale(torch::Tensor x, double a) {
    TORCH_CHECK(x.is_cuda(), "x must be on the GPU");
    const c10::cuda::CUDAGuard guard(x.device());
    auto c = x.contiguous();
    const float *in = c.data_ptr<float>();
    auto y = torch::zeros(x.sizes(), x.options());
    int n = x.numel();
    scale_kernel<float><<<(n + 63) / 64, 64, 0, at::cuda::getCurrentCUDAStream()>>>(in, y.data_ptr<float>(), a, n);
    return y;
}

int64_t count(torch::Tensor x) {
    auto stream = at::cuda::getCurrentCUDAStream();
    auto total = torch::empty({1}, x.options().dtype(torch::kInt));
    cudaMemsetAsync(total.data_ptr<int>(), 0, sizeof(int), stream);
    int n = x.numel();
    count_kernel<<<(n + 63) / 64, 64, 0, stream>>>(x.data_ptr<float>(), total.data_ptr<int>(), n);
    auto host = total.to(torch::kCPU);
    return host.data_ptr<int>()[0];
}

torch::Tensor twice_(torch::Tensor x) { return x.copy_(scale(x, 2)); }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
    m.def("scale", &scale, py::arg("x"), py::arg("a") = 2.0);
    m.def("count", &count);
    m.def("twice_", &twice_);
}
TORCH_LIBRARY(mine, m) { m.def("scale_op(Tensor x, float a) -> Tensor"); }
TORCH_LIBRARY_IMPL(mine, CUDA, m) { m.impl("scale_op", &scale); }
