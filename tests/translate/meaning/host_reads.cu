// Thrust lets the host read device memory of every origin.
#include <thrust/device_ptr.h>
#include <cstdio>

__device__ int table[4] = {2, 3, 5, 7};

static void show(void *memory) {
    cudaMemcpyFromSymbol(memory, table, sizeof table, 0, cudaMemcpyDeviceToDevice);
    printf("%d ", int(thrust::device_pointer_cast((int *)memory)[2]));
}

int main() {
    int *plain, *pitched, *symbol;
    size_t pitch;
    cudaPitchedPtr box;
    cudaMalloc(&plain, sizeof table), show(plain);
    cudaMallocPitch(&pitched, &pitch, sizeof table, 2), show(pitched);
    cudaMalloc3D(&box, make_cudaExtent(sizeof table, 2, 2)), show(box.ptr);
    cudaGetSymbolAddress((void **)&symbol, table);
    printf("%d", int(*thrust::device_ptr<int>(symbol)));
}
