// Shared memory that SYCL must allocate elsewhere: under an #if, twice by one name, and from a macro.
#define SCRATCH(type, name) __shared__ type name[32]
#define VIEW(type, name)                  \
    struct name {                         \
        __device__ type &operator[](int i) { \
            extern __shared__ type room[]; \
            return room[i];               \
        }                                 \
    }
VIEW(float, Floats);

__global__ void by_branch(float *out) {
#ifdef WIDE
    typedef double Item;
    const int step = 2;
#else
    typedef int Item;
    const int step = 1;
#endif
    __shared__ Item items[32 * step];
#if defined(WIDE)
    using Extra = float;
    __shared__ Extra more[32];
    more[threadIdx.x] = 100;
#else
    __shared__ char more[32];
    more[threadIdx.x] = 7;
#endif
    items[threadIdx.x * step] = threadIdx.x + 0.5;
    __syncthreads();
    out[threadIdx.x] = items[(31 - threadIdx.x) * step] + more[31 - threadIdx.x];
}

__global__ void by_scope(float *out) {
    {
        __shared__ int row[32];
        row[threadIdx.x] = threadIdx.x;
        __syncthreads();
        out[threadIdx.x] = row[threadIdx.x ^ 1];
    }
    {
        __shared__ float row[32];
        row[threadIdx.x] = threadIdx.x / 4.0f;
        __syncthreads();
        out[threadIdx.x] += row[threadIdx.x ^ 2];
    }
}

__global__ void by_macro(float *out) {
    SCRATCH(int, fixed);
    Floats given;
    fixed[threadIdx.x] = threadIdx.x;
    given[threadIdx.x] = 0.5f * threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = fixed[threadIdx.x ^ 4] + given[threadIdx.x ^ 8];
}

int main() {
    float *out;
    cudaMallocManaged(&out, 3 * 32 * sizeof(float));
    by_branch<<<1, 32>>>(out);
    by_scope<<<1, 32>>>(out + 32);
    by_macro<<<1, 32, 32 * sizeof(float)>>>(out + 64);
    cudaDeviceSynchronize();
}
