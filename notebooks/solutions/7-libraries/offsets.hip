#include <hip/hip_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

int main() {
    int *sizes, *starts;
    hipMallocManaged(&sizes, 100 * sizeof(int));
    hipMallocManaged(&starts, 100 * sizeof(int));
    for (int i = 0; i < 100; ++i) sizes[i] = 1 + i % 4;
    thrust::exclusive_scan(thrust::device, sizes, sizes + 100, starts);
    hipDeviceSynchronize();
}
