inline int *allocate(int count) {
    int *x;
    hipMalloc(&x, count * sizeof(int));
    return x; // by hand
}
