// Each rank smooths its part of a ring, after it has fetched its neighbour's last value.
#include <mpi.h>

#include <cstdio>
#include <vector>

constexpr int N = 100;

__global__ void smooth(const float *x, float *y, float halo, int rank, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] + (i ? x[i - 1] : halo) + rank;
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    std::vector<float> values(N, 1);
    float halo, *x, *y, total = 0;
    MPI_Sendrecv(&values[N - 1], 1, MPI_FLOAT, (rank + 1) % size, 0, &halo, 1, MPI_FLOAT, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    cudaMalloc(&x, N * sizeof(float));
    cudaMalloc(&y, N * sizeof(float));
    cudaMemcpy(x, values.data(), N * sizeof(float), cudaMemcpyHostToDevice);
    smooth<<<(N + 63) / 64, 64>>>(x, y, halo, rank, N);
    cudaMemcpy(values.data(), y, N * sizeof(float), cudaMemcpyDeviceToHost);
    MPI_Allreduce(&values[0], &total, 1, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    std::printf("total %g\n", total);
    MPI_Finalize();
}
