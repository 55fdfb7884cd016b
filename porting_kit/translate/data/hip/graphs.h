// Where HIP's calls for graphs and memory have another form than CUDA's.

//: memory_location location_kind on_device on_host
// Where managed memory should be. It converts to a device's number, which is -1 for the host.
enum location_kind { on_device = 1, on_host };
struct memory_location {
    location_kind type;
    int id;
    operator int() const { return type == on_host ? -1 : id; }
};

//: update_info update_graph
// HIP gives an update's result and its culprit apart.
struct update_info {
    hipGraphExecUpdateResult result;
    hipGraphNode_t errorNode, errorFromNode;
};
inline hipError_t update_graph(hipGraphExec_t executable, hipGraph_t graph, update_info *info) {
    return *info = {}, hipGraphExecUpdate(executable, graph, &info->errorNode, &info->result);
}

//: kernel_node_parameters
// HIP's struct has its members in another order than CUDA's.
inline hipKernelNodeParams kernel_node_parameters(void *kernel, dim3 grid = {}, dim3 block = {}, unsigned shared_bytes = 0, void **arguments = nullptr, void **extra = nullptr) {
    hipKernelNodeParams p{};
    p.func = kernel, p.gridDim = grid, p.blockDim = block, p.sharedMemBytes = shared_bytes, p.kernelParams = arguments, p.extra = extra;
    return p;
}

//: memset_parameters
// HIP's struct has its members in another order than CUDA's.
inline hipMemsetParams memset_parameters(void *to, size_t pitch = 0, unsigned value = 0, unsigned element_bytes = 0, size_t width = 0, size_t height = 0) {
    hipMemsetParams p{};
    p.dst = to, p.pitch = pitch, p.value = value, p.elementSize = element_bytes, p.width = width, p.height = height;
    return p;
}
