// Each case is a program of its own, chosen by its name, with one fault at the marked line.
#include <cooperative_groups.h>
#include <cstring>
namespace cg = cooperative_groups;

#define CASE(name) __global__ void name(int *x)
#define T threadIdx.x

CASE(shared_read_after_write) {
    __shared__ int tile[64];
    tile[T] = T;
    x[T] = T ? tile[T - 1] : 0;  // FAULT shared_read_after_write: race
}
CASE(shared_write_after_read) {
    __shared__ int tile[64];
    tile[T] = T;
    __syncthreads();
    const int other = tile[T % 32];
    if (T < 32) tile[T] = other + 1;  // FAULT shared_write_after_read: race
}
CASE(lockstep) {
    __shared__ int tile[64];
    volatile int *v = tile;
    v[T] = T;
    __syncthreads();
    if (T < 16) v[T] += v[T + 1];  // FAULT lockstep: race
}
CASE(half_a_warp_waits) {
    __shared__ int tile[64];
    tile[T] = 0;
    __syncthreads();
    if (T < 32) {
        tile[T] = T + 1;
        __syncwarp(T < 16 ? 0xffff : 0xffff0000);
        if (T == 31) x[0] = tile[0];  // FAULT half_a_warp_waits: race
    }
}
CASE(plain_increment) { x[0]++; }  // FAULT plain_increment: race
CASE(different_values) { x[0] = T + 1; }  // FAULT different_values: race
CASE(across_blocks) {
    if (T == 0) x[blockIdx.x + 1] = x[blockIdx.x] + 1;  // FAULT across_blocks: race
}
CASE(atomic_then_plain) {
    __shared__ int sum;
    if (T == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, 1);
    if (T == 63) x[0] = sum;  // FAULT atomic_then_plain: race
}
CASE(no_fence) {
    if (T) return;
    x[blockIdx.x] = 5;
    if (atomicAdd(x + 9, 1) == 1) x[8] = x[0] + x[1];  // FAULT no_fence: race
}
CASE(write_after_fence) {
    if (T) return;
    __threadfence();
    x[blockIdx.x] = 5;
    if (atomicAdd(x + 9, 1) == 1) x[8] = x[0] + x[1];  // FAULT write_after_fence: race
}
CASE(bytes) {
    ((char *)x)[T / 2] = T + 1;  // FAULT bytes: race
}
__device__ int counter;
CASE(device_variable) { counter += T; }  // FAULT device_variable: race

CASE(plain_then_atomic) {
    if (T + blockIdx.x == 0) x[0] = 5;
    atomicAdd(x, 1);  // FAULT plain_then_atomic: race
}
CASE(same_value_at_last) {
    if (T == 0) x[0] = 2;
    if (T == 0) x[T] = 1;
    if (T == 40) x[0] = 1;  // FAULT same_value_at_last: race
}
CASE(volatile_sum) { if (T % 32 == 0) *(volatile int *)x += 1, __threadfence(); }  // FAULT volatile_sum: race
CASE(volatile_flag) {
    if (T == 0) *(volatile int *)x = 1;
    if (T == 40) x[1] = *(volatile int *)x;  // FAULT volatile_flag: race
}
CASE(shuffle_for_barrier) {
    x[T] = T;
    x[64 + T] = __shfl_sync(~0u, 1, 0) + __activemask();
    x[64 + T] = x[T ^ 1];  // FAULT shuffle_for_barrier: race
}
CASE(past_the_row) {
    __shared__ int rows[3][16];
    if (T <= 16) rows[blockIdx.x + 1][T] = 1;  // FAULT past_the_row: out-of-bounds
}
struct Record { int tag, values[2], rest[9]; };
CASE(past_the_member) { if (T < 3) ((Record *)x)->values[T] = 1; }  // FAULT past_the_member: out-of-bounds
CASE(walking_pointer) {
    int own[4], *at = own;
    for (int i = 0; i <= x[0] + 4; ++i) *at++ = i;  // FAULT walking_pointer: out-of-bounds
    x[T + 1] = own[T % 4];
}
CASE(past_its_own_block) { ((int *)malloc(8))[T % 3] = 1; }  // FAULT past_its_own_block: out-of-bounds
CASE(freed_by_the_kernel) {
    int *own = (int *)malloc(8);
    free(own);
    own[1] = 1;  // FAULT freed_by_the_kernel: use-after-free
}
CASE(copy_of_unset) { x[T] *= 2; }  // FAULT copy_of_unset: uninitialized
CASE(before_the_start) { x[int(T) - 1] = 1; }  // FAULT before_the_start: out-of-bounds
CASE(read_past_the_end) { x[T] = x[T + 65]; }  // FAULT read_past_the_end: out-of-bounds
CASE(into_the_next_array) { x[T + 192] = 1; }  // FAULT into_the_next_array: out-of-bounds
CASE(far_away) { x[T + (1 << 28)] = 1; }  // FAULT far_away: out-of-bounds
CASE(shared_array) {
    __shared__ int small[8][4], beside[64];
    beside[T] = T;
    small[T / 4][T % 4] = beside[T];  // FAULT shared_array: out-of-bounds
}
CASE(dynamic_shared) {
    extern __shared__ int dynamic[];
    dynamic[T] = T;  // FAULT dynamic_shared: out-of-bounds
}
__device__ int sum_of(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i <= count; ++i) sum += values[i];  // FAULT local_array: out-of-bounds
    return sum;
}
CASE(local_array) {
    int own[4] = {1, 2, 3, 4};
    x[T] = sum_of(own, 4);
}
__constant__ int weights[8];
CASE(constant_array) { x[T] = weights[T]; }  // FAULT constant_array: out-of-bounds
CASE(atomic_index) { atomicAdd(&x[2 * T + 2], 1); }  // FAULT atomic_index: out-of-bounds
CASE(vector_copy) { ((int4 *)x)[T] = int4{1, 2, 3, 4}; }  // FAULT vector_copy: out-of-bounds
CASE(null_pointer) { x[T] = 1; }  // FAULT null_pointer: out-of-bounds

CASE(unset_shared) {
    __shared__ int bins[64];
    bins[T] += 1;  // FAULT unset_shared: uninitialized
    x[T] = bins[T];
}
CASE(unset_variable) {
    int sum;
    for (int i = 0; i < 2; ++i) sum += x[T];  // FAULT unset_variable: uninitialized
    x[T] = sum;
}
CASE(unset_element) {
    int own[4];
    for (int i = 0; i < 3; ++i) own[i] = i;
    x[T] = own[T % 4];  // FAULT unset_element: uninitialized
}
CASE(unset_managed) { x[T] *= 2; }  // FAULT unset_managed: uninitialized
CASE(half_copied) { x[T] *= 2; }  // FAULT half_copied: uninitialized
CASE(unset_counter) { atomicAdd(x, 1); }  // FAULT unset_counter: uninitialized
CASE(freed) { x[T] = 1; }  // FAULT freed: use-after-free

CASE(uneven_loop) {
    for (int i = 0; i < T / 32 + 1; ++i) __syncthreads();  // FAULT uneven_loop: barrier-divergence
    __syncthreads();
}
CASE(group_sync) {
    if (T < 32) cg::this_thread_block().sync();  // FAULT group_sync: barrier-divergence
    __syncthreads();
}
CASE(host_array) { x[T] = 1; }  // FAULT host_array: host-pointer
struct Vector { int *data; };
__global__ void host_member(Vector v) { v.data[T] = 1; }  // FAULT host_member: host-pointer
CASE(nothing) {}

int main(int, char **argv) {
    const auto is = [&](const char *name) { return !strcmp(argv[1], name); };
    int host[128] = {}, *x, *next, *fresh, *managed;
    cudaMalloc(&x, sizeof host);
    cudaMalloc(&next, sizeof host);
    cudaMalloc(&fresh, sizeof host);
    cudaMallocManaged(&managed, sizeof host);
    cudaMemset(x, 0, sizeof host);
#define RUN(name, blocks, memory) if (is(#name)) name<<<blocks, 64, 32>>>(memory)
    RUN(shared_read_after_write, 1, x); RUN(shared_write_after_read, 1, x); RUN(lockstep, 1, x);
    RUN(half_a_warp_waits, 1, x); RUN(plain_increment, 1, x); RUN(different_values, 1, x); RUN(across_blocks, 2, x);
    RUN(atomic_then_plain, 1, x); RUN(no_fence, 2, x); RUN(write_after_fence, 2, x); RUN(bytes, 1, x);
    RUN(device_variable, 1, x); RUN(before_the_start, 1, x); RUN(read_past_the_end, 1, x); RUN(into_the_next_array, 1, x);
    RUN(far_away, 1, x); RUN(shared_array, 1, x); RUN(dynamic_shared, 1, x); RUN(local_array, 1, x);
    RUN(constant_array, 1, x); RUN(atomic_index, 1, x); RUN(vector_copy, 1, x); RUN(null_pointer, 1, nullptr);
    RUN(unset_shared, 1, x); RUN(unset_variable, 1, x); RUN(unset_element, 1, x); RUN(unset_managed, 1, managed);
    RUN(unset_counter, 1, fresh); RUN(uneven_loop, 1, x); RUN(group_sync, 1, x); RUN(host_array, 1, host);
    RUN(host_member, 1, Vector{host});
    RUN(plain_then_atomic, 1, x); RUN(same_value_at_last, 1, x); RUN(volatile_sum, 1, x); RUN(volatile_flag, 1, x);
    RUN(shuffle_for_barrier, 1, x); RUN(past_the_row, 1, x); RUN(past_the_member, 1, x); RUN(walking_pointer, 1, x);
    RUN(past_its_own_block, 1, x); RUN(freed_by_the_kernel, 1, x);
    if (is("copy_of_unset")) cudaMemcpy(x, fresh, 512, cudaMemcpyDeviceToDevice), copy_of_unset<<<1, 64>>>(x);
    if (is("half_copied")) cudaMemcpy(fresh, host, 64, cudaMemcpyHostToDevice), half_copied<<<1, 64>>>(fresh);
    cudaFree(next);
    RUN(freed, 1, next);
    nothing<<<1, is("many_threads") ? 2048 : 1>>>(x);  // FAULT many_threads: launch-config
    nothing<<<!is("no_blocks"), 1>>>(x);  // FAULT no_blocks: launch-config
    if (is("freed_twice")) cudaFree(next);  // FAULT freed_twice: use-after-free
    if (is("copy_of_freed")) cudaMemcpy(host, next, 4, cudaMemcpyDeviceToHost);  // FAULT copy_of_freed: use-after-free
    if (is("long_copy")) cudaMemcpy(x, host, 4096, cudaMemcpyHostToDevice);  // FAULT long_copy: out-of-bounds
    if (is("host_write")) x[3] = 1;  // FAULT host_write: device-pointer
    cudaDeviceSynchronize();
}
