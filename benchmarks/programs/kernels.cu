// Fourteen kernels as lessons write them. benchmarks/kernels.py holds each result against NumPy.
#include <mma.h>

#include <vector>

constexpr int N = 1 << 22, SIDE = 2048, MATRIX = 512, BODIES = 4096, ROW = 1024, TILE = 16, BLOCK = 256, HALVES = 256;

__global__ void streaming(const float *x, const float *y, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < N) out[i] = 2 * x[i] + y[i];
}

__global__ void grid_stride(const float *x, const float *y, float *out) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += blockDim.x * gridDim.x) out[i] = 2 * x[i] + y[i];
}

__global__ void stencil(const float *x, float *out) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    int i = row * SIDE + column;
    if (row > 0 && row < SIDE - 1 && column > 0 && column < SIDE - 1)
        out[i] = 0.25f * (x[i - 1] + x[i + 1] + x[i - SIDE] + x[i + SIDE]);
}

__global__ void transpose(const float *x, float *out) {
    __shared__ float tile[32][33];
    for (int j = 0; j < 32; j += 8)
        tile[threadIdx.y + j][threadIdx.x] = x[(blockIdx.y * 32 + threadIdx.y + j) * SIDE + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 32; j += 8)
        out[(blockIdx.x * 32 + threadIdx.y + j) * SIDE + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y + j];
}

__global__ void matmul(const float *x, const float *y, float *out) {
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
    float sum = 0;
    for (int start = 0; start < MATRIX; start += TILE) {
        a[ty][tx] = x[row * MATRIX + start + tx];
        b[ty][tx] = y[(start + ty) * MATRIX + column];
        __syncthreads();
        for (int k = 0; k < TILE; ++k) sum += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    out[row * MATRIX + column] = sum;
}

__global__ void tree_sum(const float *x, float *out) {
    __shared__ float part[BLOCK];
    int t = threadIdx.x;
    part[t] = x[blockIdx.x * BLOCK + t];
    __syncthreads();
    for (int step = BLOCK / 2; step > 0; step /= 2) {
        if (t < step) part[t] += part[t + step];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void shuffle_sum(const float *x, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = x[i];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    if (threadIdx.x % 32 == 0) out[i / 32] = sum;
}

__global__ void scan(const float *x, float *out) {
    __shared__ float part[BLOCK];
    int t = threadIdx.x;
    part[t] = x[blockIdx.x * BLOCK + t];
    for (int step = 1; step < BLOCK; step *= 2) {
        __syncthreads();
        float earlier = t >= step ? part[t - step] : 0;
        __syncthreads();
        part[t] += earlier;
    }
    out[blockIdx.x * BLOCK + t] = part[t];
}

__global__ void histogram(const float *x, int *counts) {
    __shared__ int bins[BLOCK];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += blockDim.x * gridDim.x) atomicAdd(&bins[int(x[i] * BLOCK)], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

__global__ void nbody(const float *x, const float *y, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float potential = 0;
    for (int j = 0; j < BODIES; ++j) {
        float dx = x[j] - x[i], dy = y[j] - y[i];
        potential += rsqrtf(dx * dx + dy * dy + 0.01f);
    }
    out[i] = potential;
}

__global__ void softmax(const float *x, float *out) {
    __shared__ float part[BLOCK];
    int t = threadIdx.x, start = blockIdx.x * ROW;
    float sum = 0;
    for (int j = t; j < ROW; j += BLOCK) sum += expf(x[start + j]);
    part[t] = sum;
    __syncthreads();
    for (int step = BLOCK / 2; step > 0; step /= 2) {
        if (t < step) part[t] += part[t + step];
        __syncthreads();
    }
    for (int j = t; j < ROW; j += BLOCK) out[start + j] = expf(x[start + j]) / part[0];
}

__global__ void divergent(float *out) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    for (unsigned n = i + 1; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
    out[i] = steps;
}

__global__ void texture_shift(cudaTextureObject_t image, float *out) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    out[row * MATRIX + column] = tex2D<float>(image, 2 * column + 0.75f, 2 * row + 1.25f);
}

__global__ void wmma_matmul(const half *x, const half *y, float *out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    int row = 16 * blockIdx.y, column = 16 * (blockIdx.x * 4 + threadIdx.x / 32);
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < HALVES; k += 16) {
        load_matrix_sync(a, x + row * HALVES + k, HALVES);
        load_matrix_sync(b, y + k * HALVES + column, HALVES);
        mma_sync(sum, a, b, sum);
    }
    store_matrix_sync(out + row * HALVES + column, sum, HALVES, mem_row_major);
}

cudaTextureObject_t texture_of(const float *values) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&resource.res.array.array, &format, ROW, ROW);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, ROW * sizeof(float), ROW * sizeof(float), ROW, cudaMemcpyHostToDevice);
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t image;
    cudaCreateTextureObject(&image, &resource, &sampling, nullptr);
    return image;
}

int main() {
    std::vector<float> values(2 * N);
    unsigned state = 1;
    for (float &each : values) each = ((state = state * 1664525 + 1013904223) >> 8) / 16777216.0f;
    float *x, *y, *outputs;
    int *counts;
    cudaMalloc(&x, N * sizeof(float));
    cudaMalloc(&y, N * sizeof(float));
    cudaMalloc(&outputs, 7 * N * sizeof(float));
    cudaMalloc(&counts, BLOCK * sizeof(int));
    cudaMemcpy(x, &values[0], N * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(y, &values[N], N * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemset(outputs, 0, 7 * N * sizeof(float));
    cudaMemset(counts, 0, BLOCK * sizeof(int));
    std::vector<half> narrow(values.begin(), values.begin() + 2 * HALVES * HALVES);
    half *halves;
    cudaMalloc(&halves, narrow.size() * sizeof(half));
    cudaMemcpy(halves, narrow.data(), narrow.size() * sizeof(half), cudaMemcpyHostToDevice);
    cudaTextureObject_t image = texture_of(values.data());
    float *small = outputs + 6 * N;
    for (int turn = 0; turn < 9; ++turn) {
        streaming<<<N / BLOCK, BLOCK>>>(x, y, outputs);
        grid_stride<<<1024, BLOCK>>>(x, y, outputs + N);
        stencil<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(x, outputs + 2 * N);
        transpose<<<dim3(SIDE / 32, SIDE / 32), dim3(32, 8)>>>(x, outputs + 3 * N);
        scan<<<N / BLOCK, BLOCK>>>(x, outputs + 4 * N);
        softmax<<<N / ROW, BLOCK>>>(x, outputs + 5 * N);
        matmul<<<dim3(MATRIX / TILE, MATRIX / TILE), dim3(TILE, TILE)>>>(x, y, small);
        tree_sum<<<N / BLOCK, BLOCK>>>(x, small + N / 8);
        shuffle_sum<<<N / BLOCK, BLOCK>>>(x, small + 2 * N / 8);
        nbody<<<BODIES / BLOCK, BLOCK>>>(x, y, small + 3 * N / 8);
        divergent<<<65536 / BLOCK, BLOCK>>>(small + 4 * N / 8);
        texture_shift<<<dim3(MATRIX / 16, MATRIX / 16), dim3(16, 16)>>>(image, small + 5 * N / 8);
        wmma_matmul<<<dim3(HALVES / 64, HALVES / 16), 128>>>(halves, halves + HALVES * HALVES, small + 6 * N / 8);
        histogram<<<128, BLOCK>>>(x, counts);
    }
    cudaDeviceSynchronize();
}
