// Calls that fail, and some that only look as if they might. Each line has a status, and then the last error.
#include <cstdio>

__global__ void count(int *launches) { atomicAdd(launches, 1); }

static void show(const char *what, cudaError_t status = cudaSuccess) {
    printf("%s: %d %s\n", what, int(status), cudaGetErrorString(cudaGetLastError()));
}

int main(int argc, char **) {
    const int none = argc - 1, absent = argc + 6;
    int *launches, *empty, value;
    size_t pitch;
    cudaDeviceProp properties;
    cudaMallocManaged(&launches, sizeof *launches);
    *launches = 0;

    show("no bytes", cudaMalloc(&empty, none * sizeof(int)));
    show("copy of none", cudaMemcpy(empty, &value, none, cudaMemcpyHostToDevice));
    show("free of none", cudaFree(empty));
    show("no rows", cudaMallocPitch(&empty, &pitch, 64, none));
    cudaMalloc(&empty, size_t(1) << 50);
    show("too much, unchecked", cudaMemset(launches, 0, sizeof *launches));
    show("not allocated", cudaFree(&value));

    show("first device", cudaSetDevice(none));
    cudaSetDevice(absent);
    show("absent device, unchecked");
    show("its properties", cudaGetDeviceProperties(&properties, absent));
    show("its attribute", cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, absent));
    show("as a peer", cudaDeviceEnablePeerAccess(absent, 0));

    count<<<none, 32>>>(launches);
    show("empty grid");
    count<<<1, 2048>>>(launches);
    show("large block");
    count<<<1, 1, 1 << 20>>>(launches);
    show("much shared memory");
    void *arguments[] = {&launches};
    show("tall grid", cudaLaunchKernel(count, dim3(1, 65536), 1, arguments));
    count<<<2, 3>>>(launches);
    show("sound launch", cudaDeviceSynchronize());
    printf("threads %d\n", *launches);
}
