// Pointers to device functions, each given 6 and 3.
#include <cstdio>

typedef int (*Operation)(int, int);

__device__ int add(int a, int b) { return a + b; }
__host__ __device__ int subtract(int a, int b) { return a - b; }
namespace more {
__device__ int multiply(int a, int b) { return a * b + threadIdx.x; }
}
template <class T> __device__ T divide(T a, T b) { return a / b; }
__device__ float halve(float a) { return a / 2; }

__device__ Operation table[] = {add, &subtract};
__constant__ const Operation fixed[] = {more::multiply, divide<int>};
__device__ Operation exported = more::multiply;

// These are only ever given a lambda or a function's name.
__device__ int apply(Operation operation, int a, int b);
__device__ int apply(Operation operation, int a, int b) { return (*operation)(a, b); }
__device__ int both(int (*first)(int, int), Operation second) { return 100 * apply(first, 6, 3) + second(6, 3); }
template <class T> struct Fold {
    __device__ static T run(const T *x, T (*f)(T, T)) { return f(x[0], x[1]); }
};
template <class T> __device__ T twice(T x, T (&f)(T)) { return f(f(x)); }
template <int (*fixed_operation)(int, int)> __device__ int bound() { return fixed_operation(6, 3); }

// These are given a pointer that is chosen as the program runs.
__host__ __device__ int chosen(Operation operation) { return operation(6, 3); }
template <class Any> __device__ int generic(Any any) { return any(6, 3); }
struct Step { Operation operation; };

__global__ void calls(int *out, Operation given, Step packed, int one) {
    const int x[] = {6, 3};
    *out++ = both(add, [](int a, int b) { return a % b + 1; });
    *out++ = Fold<int>::run(x, divide<int>);
    *out++ = twice(12.0f, halve);
    *out++ = bound<subtract>();
    Operation local = [](int a, int b) { return a << b; };
    *out++ = local(6, 3);

    *out++ = table[one](6, 3);
    *out++ = fixed[one](6, 3);
    *out++ = 100 * chosen(given) + packed.operation(6, 3);
    Step step{one ? add : nullptr};
    *out++ = (*step.operation)(6, 3) + (step.operation == add) + (step.operation == table[1]);
    *out++ = 100 * generic(table[0]) + generic(subtract);
}

int main() {
    int *out;
    Operation given;
    cudaMallocManaged(&out, 10 * sizeof *out);
    cudaMemcpyFromSymbol(&given, exported, sizeof given);
    calls<<<1, 1>>>(out, given, Step{given}, 1);
    cudaDeviceSynchronize();
    for (int i = 0; i < 10; ++i) printf("%d ", out[i]);
    printf("%d", chosen(subtract));
}
