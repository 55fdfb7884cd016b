// Classes, virtual calls and the heap in kernels. The program is also plain C++ once its launches are taken out, and
// what it must print comes from g++.
#include <cstdio>
#include <cstdlib>
#include <new>

struct Log { int count = 0, entries[16] = {}; };
__device__ void note(Log *log, int entry) { log->entries[log->count++] = entry; }

// A tree whose inner nodes call `value` again.
class Term {
public:
    __device__ virtual int value(int x) const = 0;
    __device__ virtual int value(int x, int y) const { return value(x) * y; }
    __device__ virtual int operator()(float) const { return -1; }
    __device__ int described(int x = 2) const { return 1000 * kind() + value(x); }

private:
    __device__ virtual int kind() const { return 1; }
};
struct Padding { double unused[3]; };
struct Constant : Padding, Term {
    int number;
    __device__ explicit Constant(int number) : number(number) {}
    __device__ int value(int) const override { return number; }
    __device__ int operator()(float by) const override { return number * by; }
};
struct Variable : Term {
    __device__ int value(int x) const;
};
__device__ int Variable::value(int x) const { return x; }
class Sum : public Term {
    const Term *left, *right;
    __device__ int kind() const final { return 2; }

public:
    __device__ Sum(const Term *left, const Term *right) : left(left), right(right) {}
    __device__ virtual int value(int x) const { return left->value(x) + right->value(x); }
};
struct Doubled final : Sum {
    using Sum::Sum;
    __device__ int value(int x) const override { return 2 * Sum::value(x); }
    __device__ int value(int x, int y) const override { return x - y; }
};

// While a base is built or destroyed, its own functions are the ones that are called.
struct Animal {
    Log *log;
    __device__ Animal(Log *log) : log(log) { speak(); }
    __device__ virtual ~Animal() { speak(); }
    __device__ virtual void speak() { note(log, 1); }
};
struct Bird : Animal {
    __device__ Bird(Log *log) : Animal(log) { speak(); }
    __device__ ~Bird() override { speak(); }
    __device__ void speak() override { note(log, 2); }
};
namespace woods {
struct Owl : Bird {
    int *feathers;
    __device__ Owl(Log *log) : Bird(log), feathers(new int[5]{3, 4}) {}
    __device__ ~Owl() { note(log, feathers[1]), delete[] feathers; }
    __device__ void speak() { note(log, feathers[0]); }
};
}  // namespace woods

template <class T> struct Source {
    __device__ virtual T next() = 0;
    __device__ virtual ~Source() {}
};
template <class T, int step> struct Counter : Source<T> {
    T last = 0;
    __device__ T next() override { return last += step; }
};
template <class T> __device__ T third(Source<T> *source) {
    source->next(), source->next();
    const T last = source->next();
    delete source;
    return last;
}

struct Counted {
    int *ends = nullptr;
    __device__ ~Counted() { ++*ends; }
};

__global__ void terms(int *out) {
    const Constant five(5);
    Variable x;
    Term *sum = new Sum(&five, &x), *doubled = new Doubled(sum, &x);
    const Sum outer(doubled, sum), sliced = *static_cast<Doubled *>(doubled);
    const Term *all[] = {&five, &x, sum, doubled, &outer, &sliced};
    for (const Term *term : all) *out++ = term->described(), *out++ = term->value(3, 4), *out++ = (*term)(3.0f);
    *static_cast<Sum *>(doubled) = *static_cast<Sum *>(sum);
    *out = doubled->value(1);
    delete static_cast<Sum *>(sum);
    delete static_cast<Doubled *>(doubled);
}

__global__ void lives(Log *log) {
    Animal *animal = new woods::Owl(log);
    animal->speak();
    delete animal;
    alignas(Bird) char room[sizeof(Bird)];
    animal = new (room) Bird(log);
    animal->~Animal();
    note(log, third<int>(new Counter<int, 2>) + third<int>(new Counter<int, 10>()));
    note(log, third<float>(new Counter<float, 3>) / 2 * 10);
    int ends = 0;
    Counted *several = new Counted[7];
    for (int i = 0; i < 7; ++i) several[i].ends = &ends;
    delete[] several;
    note(log, ends);
}

// All threads together take far more than the heap holds, so freed blocks must be used again.
__global__ void churn(int *sums) {
    const int rank = blockIdx.x * blockDim.x + threadIdx.x;
    sums[rank] = 0;
    for (int round = 0; round < 40; ++round) {
        const int count = 1 + (rank * 7 + round * 13) % 5 * 500;
        int *block = static_cast<int *>(malloc(count * sizeof(int)));
        block[count - 1] = round, block[0] = rank;
        sums[rank] += block[0] + 2 * block[count - 1];
        free(block);
    }
}

int main() {
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 4 << 20);
    int *out, *sums;
    Log *log;
    cudaMallocManaged(&out, 19 * sizeof(int));
    cudaMallocManaged(&sums, 128 * sizeof(int));
    cudaMallocManaged(&log, sizeof(Log));
    *log = Log();
    terms<<<1, 1>>>(out);
    lives<<<1, 1>>>(log);
    churn<<<4, 32>>>(sums);
    cudaDeviceSynchronize();
    printf("terms");
    for (int i = 0; i < 19; ++i) printf(" %d", out[i]);
    printf("\nlives");
    for (int i = 0; i < log->count; ++i) printf(" %d", log->entries[i]);
    int total = 0;
    for (int i = 0; i < 128; ++i) total += (i + 1) * sums[i];
    printf("\nchurn %d\n", total);
}
