// Questions about pointers and streams, the two named streams, and boxes. Each line's values are the Runtime API's.
#include <cstdio>

__global__ void add(int *x, int amount) { x[threadIdx.x] += amount; }

int main() {
    int *device, *managed, *pinned, plain[4];
    cudaMalloc(&device, 16);
    cudaMallocManaged(&managed, 16);
    cudaMallocHost(&pinned, 16);
    for (int *each : {plain + 0, pinned, device, managed}) {
        cudaPointerAttributes found;
        cudaPointerGetAttributes(&found, each + 1);
        printf("%d%d%d ", found.type, found.devicePointer == each + 1, found.type == cudaMemoryTypeDevice && !found.hostPointer);
    }

    cudaStream_t apart;
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    unsigned flags[2];
    cudaStreamGetFlags(apart, &flags[0]);
    cudaStreamGetFlags(cudaStreamPerThread, &flags[1]);
    cudaMemsetAsync(device, 0, 16, cudaStreamLegacy);
    add<<<1, 4, 0, cudaStreamPerThread>>>(device, 2);
    add<<<1, 4, 0, cudaStreamLegacy>>>(device, 3);
    cudaMemcpyAsync(pinned, device, 16, cudaMemcpyDeviceToHost, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    printf("\n%u %u %d\n", flags[0], flags[1], pinned[3]);

    char cube[2][3][4] = {};
    cudaMemcpy3DParms box = {};
    box.extent = make_cudaExtent(4, 3, 2);
    cudaMalloc3D(&box.srcPtr, box.extent);
    cudaMemset3D(box.srcPtr, 1, box.extent);
    cudaMemset3D(box.srcPtr, 7, make_cudaExtent(1, 2, 2));
    box.dstPtr = make_cudaPitchedPtr(cube, 4, 4, 3);
    box.kind = cudaMemcpyDeviceToHost;
    cudaMemcpy3DAsync(&box, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    printf("%d %d %d\n", cube[1][1][0], cube[1][1][1], cube[1][2][0]);

    const int square[2][2] = {{1, 2}, {3, 4}};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, 2, 2);
    cudaMemcpy2DToArray(array, 0, 0, square, 8, 8, 2, cudaMemcpyHostToDevice);
    cudaMemcpy2DFromArray(plain, 4, array, 4, 0, 4, 2, cudaMemcpyDeviceToHost);
    const cudaEmulationMantissaControl control = CUDA_EMULATION_MANTISSA_CONTROL_FIXED;
    printf("%d %d %d\n", plain[0], plain[1], control);
}
