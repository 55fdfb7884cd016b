#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime_api.h>
#include <torch/extension.h>

void add_rows(const at::Tensor &values, const at::Tensor &index, at::Tensor &sums, at::Tensor &counts);
void shift(at::Tensor target, const at::Tensor &source);

// A GPU's compiler would refuse this beside its own.
inline int max(int one, int other) { return one > other ? one : other; }

static std::tuple<at::Tensor, std::vector<at::Tensor>, int64_t> scatter_rows(const at::Tensor &values, const at::Tensor &index,
                                                                            int bins, c10::optional<at::Tensor> scale, const std::string &label) {
    TORCH_CHECK(values.type().is_cuda() && index.device().type() == at::DeviceType::CUDA);
    const c10::cuda::CUDAGuard guard(values.get_device());
    at::Tensor sums = torch::zeros({max(bins, 1), values.size(1)}, torch::dtype(values.dtype()).device("cuda"));
    at::Tensor counts = torch::zeros({bins}, torch::kLong).cuda();
    add_rows(values, index, sums, counts);
    const auto begins_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return {scale ? sums * scale->data_ptr<float>()[0] : sums, {counts, at::Tensor()}, std::count_if(label.begin(), label.end(), begins_character)};
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
    m.def("scatter", &scatter_rows, "Adds rows up", py::arg("values"), py::arg("index"), py::arg("bins"), py::arg("scale"), py::arg("label"));
}
TORCH_LIBRARY(scatter, m) { m.def("shift_(Tensor(a!) target, Tensor source) -> ()"); }
TORCH_LIBRARY_IMPL(scatter, CUDA, m) { m.impl("shift_", &shift); }
TORCH_LIBRARY_IMPL(scatter, CPU, m) {
    m.impl("shift_", [](at::Tensor, const at::Tensor &) { TORCH_CHECK(false, "only on a GPU"); });
}
