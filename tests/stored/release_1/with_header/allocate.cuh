inline int *allocate(int count) {
    int *x;
    cudaMalloc(&x, count * sizeof(int));
    return x;
}
