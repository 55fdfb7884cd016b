inline int *allocate(int count) {
    int *x;
    x = sycl::malloc_device<int>(count, q);
    return x;
}
