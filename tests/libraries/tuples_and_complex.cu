// Vectors of tuples and of complex numbers, long sums of floats, and totals written over their own keys.
#include <cufft.h>
#include <thrust/device_vector.h>
#include <thrust/random.h>

const int N = 7, MANY = 20000000;
using Record = thrust::tuple<char, double, thrust::tuple<int, float>, float2>;

struct Describe {
    __host__ __device__ Record operator()(int i) const { return Record(i, i / 2.0, thrust::make_tuple(-i, i / 4.0f), make_float2(i, 9)); }
};

int main() {
    using namespace thrust;  // at file scope, it makes the code that nvcc 13 generates ambiguous
    default_random_engine engine;
    device_vector<Record> records(N);
    tabulate(records.begin(), records.end(), Describe());

    device_vector<int> keys{1, 1, 2, 5, 5, 5, 8}, counts(N, 1);
    const int runs = reduce_by_key(keys.begin(), keys.end(), counts.begin(), keys.begin(), counts.begin()).first - keys.begin();

    device_vector<float> ones(MANY, 1), flat(N, 1);
    const float total = reduce(ones.begin(), ones.end());

    device_vector<cufftComplex> spectrum(N / 2 + 1);
    cufftHandle plan;
    cufftPlan1d(&plan, N, CUFFT_R2C, 1);
    cufftExecR2C(plan, raw_pointer_cast(flat.data()), raw_pointer_cast(spectrum.data()));
    cufftDestroy(plan);

    int own;
    cudaFree(&own);  // which CUDA refuses, with no harm done
    printf("%d %.0f %u\n", runs, total, unsigned(engine()));
}
