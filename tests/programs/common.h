// Shared by the test programs. With the argument `quiet` they print nothing; with `dump`, the result's raw bytes.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call)                                                                          \
    do {                                                                                     \
        cudaError_t status = (call);                                                         \
        if (status != cudaSuccess) {                                                         \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status));  \
            exit(1);                                                                         \
        }                                                                                    \
    } while (0)

// Values in [0.5, 1.5) that a float holds exactly.
template <class T>
std::vector<T> samples(int count, unsigned seed) {
    std::vector<T> values(count);
    for (int i = 0; i < count; ++i) values[i] = T(0.5) + T((i + seed) * 2654435761u >> 12) / (1 << 20);
    return values;
}

template <class T>
int finish(int argc, char **argv, const T *result, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; ++i) sum += result[i];
    if (argc == 1) printf("%zu results, sum %.7g\n", count, sum);
    else if (strcmp(argv[1], "dump") == 0) fwrite(result, sizeof(T), count, stdout);
    return 0;
}
