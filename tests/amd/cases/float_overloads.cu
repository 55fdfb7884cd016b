// CUDA has overloads of these for float. HIP has only those for double.
#include <cstdio>

__global__ void sizes(int *out, float x) {
    out[0] = sizeof(exp10(x)) + sizeof(rcbrt(x)) + sizeof(sinpi(x)) + sizeof(cospi(x));
    out[1] = sizeof(erfinv(x)) + sizeof(erfcinv(x)) + sizeof(normcdf(x)) + sizeof(normcdfinv(x));
    out[2] = sizeof(sinpi(double(x))) + int(sinpi(x));
}

int main() {
    int *out;
    cudaMallocManaged(&out, 3 * sizeof *out);
    sizes<<<1, 1>>>(out, 0.5f);
    cudaDeviceSynchronize();
    printf("%d %d %d %zu\n", out[0], out[1], out[2], sizeof(normcdf(0.5f)));
}
