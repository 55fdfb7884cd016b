// Ways to write Thrust: in templates and kernels, by bare names, and with its rarer vectors, policies and iterators.
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/random.h>
#include <thrust/universal_vector.h>

const int ROWS = 5, N = 9;

struct Half {
    __host__ __device__ float operator()(int x) const { return x / 2.0f; }
};
struct Noise {
    __host__ __device__ float operator()(int i) const {
        thrust::minstd_rand engine;
        thrust::normal_distribution<float> normal(1, 2);
        engine.discard(i);
        return normal(engine);
    }
};

__global__ void each_row(int *rows, int *places, int *facts) {
    int *row = rows + threadIdx.x * N;
    thrust::sort_by_key(thrust::seq, row, row + N, places + threadIdx.x * N, thrust::greater<int>());
    thrust::sort(thrust::seq, row, row + N);
    facts[threadIdx.x] = thrust::reduce(thrust::device, row, row + N) + 100 * (thrust::lower_bound(thrust::seq, row, row + N, 3) - row);
}

__global__ void inverses(double *wide, float *narrow) {
    const double p = threadIdx.x ? threadIdx.x / 8.0 : 1e-30;
    wide[threadIdx.x] = erfinv(p), wide[8 + threadIdx.x] = erfcinv(2 * p), wide[16 + threadIdx.x] = normcdfinv(p);
    narrow[threadIdx.x] = erfinvf(-p), narrow[8 + threadIdx.x] = erfcinvf(p), narrow[16 + threadIdx.x] = normcdfinvf(p);
}

int calls = 0;
template <class Vector> int total(Vector &values) { return thrust::reduce(values.begin(), values.end()); }
template <class Vector> void number(Vector &values) {
    thrust::generate(values.begin(), values.end(), [] { return calls++ * 37 % 17 - 5; });
}

int main() {
    const auto start = std::chrono::steady_clock::now();
    thrust::host_vector<int> given(ROWS * N);
    number(given);
    thrust::device_vector<int> rows = given, places(ROWS * N);
    thrust::universal_vector<int> facts(ROWS);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    thrust::sequence(thrust::device.on(stream), places.begin(), places.end());
    each_row<<<1, ROWS>>>(rows.data().get(), places.data().get(), thrust::raw_pointer_cast(facts.data()));
    cudaDeviceSynchronize();

    thrust::device_vector<float> halves(ROWS * N), noise(ROWS * N), narrow(24);
    thrust::device_vector<double> wide(24);
    const auto pairs = thrust::make_zip_iterator(make_tuple(rows.begin(), places.begin()));
    thrust::inclusive_scan(rows.begin(), rows.end(), rows.begin(), thrust::project2nd<int, int>());
    thrust::copy(rows.begin(), rows.end(), thrust::make_transform_output_iterator(halves.begin(), Half()));
    thrust::tabulate(noise.begin(), noise.end(), Noise());
    inverses<<<1, 8>>>(wide.data().get(), narrow.data().get());

    int last[2];
    thrust::copy_n(rows.rbegin(), 2, last);
    printf("%d %d %d %d %d\n", total(given), total(rows), facts[1], last[0], int(thrust::get<1>(pairs[0])));
    cudaStreamDestroy(stream);
    return std::chrono::steady_clock::now() < start;
}
