// Each shape of surface, each boundary mode, and the copies of arrays.
constexpr int W = 4, LANES = 6 * 6 * 14;

struct Surfaces { cudaSurfaceObject_t line, plane, box, lines, planes, cube, cubes; };

// The block overhangs every array by one on each side, and those writes are dropped.
__global__ void write(Surfaces s) {
    const int i = int(threadIdx.x) - 1, x = i * sizeof(int), y = int(threadIdx.y) - 1, z = int(threadIdx.z) - 1;
    const int value = 1 + i + 10 * y + 100 * z;
    const cudaSurfaceBoundaryMode zero = cudaBoundaryModeZero;
    if (y == 0 && z == 0) surf1Dwrite(value, s.line, x, zero);
    if (z == 0) surf2Dwrite(value, s.plane, x, y, zero);
    surf3Dwrite(value, s.box, x, y, z, zero);
    if (y == 0) surf1DLayeredwrite(value, s.lines, x, z, zero);
    surf2DLayeredwrite(value, s.planes, x, y, z, zero);
    surfCubemapwrite(value, s.cube, x, y, z, zero);
    surfCubemapLayeredwrite(value, s.cubes, x, y, z, zero);
}

__global__ void read(Surfaces s, cudaSurfaceBoundaryMode mode, int *out) {
    const int x = (int(threadIdx.x) - 1) * sizeof(int), y = int(threadIdx.y) - 1, z = int(threadIdx.z) - 1;
    out += (threadIdx.z * 6 + threadIdx.y) * 6 + threadIdx.x;
    out[0] = surf1Dread<int>(s.line, x, mode);
    surf2Dread(out + LANES, s.plane, x, y, mode);
    out[2 * LANES] = surf3Dread<int>(s.box, x, y, z, mode);
    out[3 * LANES] = surf1DLayeredread<int>(s.lines, x, z, mode);
    out[4 * LANES] = surf2DLayeredread<int>(s.planes, x, y, z, mode);
    out[5 * LANES] = surfCubemapread<int>(s.cube, x, y, z, mode);
    out[6 * LANES] = surfCubemapLayeredread<int>(s.cubes, x, y, z, mode);
}

// x counts bytes whatever the format is. A write beyond the corner lands in it.
__global__ void by_bytes(cudaSurfaceObject_t plane) {
    surf2Dwrite(make_uchar2(1, 2), plane, 6, 1, cudaBoundaryModeTrap);
    surf2Dwrite(-7, plane, 400, 9, cudaBoundaryModeClamp);
}

cudaSurfaceObject_t over(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray, resource.res.array.array = array;
    cudaSurfaceObject_t made;
    cudaCreateSurfaceObject(&made, &resource);
    return made;
}

cudaArray_t array_of(int height, int depth, unsigned flags) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    cudaArray_t array;
    cudaMalloc3DArray(&array, &format, make_cudaExtent(W, height, depth), flags | cudaArraySurfaceLoadStore);
    return array;
}

int main() {
    cudaArray_t plane = array_of(W, 0, 0), box = array_of(W, 3, 0), other = array_of(W, 0, 0);
    const Surfaces s = {over(array_of(0, 0, 0)), over(plane), over(box), over(array_of(0, 2, cudaArrayLayered)),
                        over(array_of(W, 5, cudaArrayLayered)), over(array_of(W, 6, cudaArrayCubemap)),
                        over(array_of(W, 12, cudaArrayCubemap | cudaArrayLayered))};
    int *values, *copied;
    cudaMalloc(&values, 2 * 7 * LANES * sizeof(int));
    cudaMalloc(&copied, 32 * sizeof(int));
    write<<<1, dim3(6, 6, 14)>>>(s);
    read<<<1, dim3(6, 6, 14)>>>(s, cudaBoundaryModeZero, values);
    read<<<1, dim3(6, 6, 14)>>>(s, cudaBoundaryModeClamp, values + 7 * LANES);
    by_bytes<<<1, 1>>>(s.plane);
    cudaDestroySurfaceObject(s.plane);

    cudaStream_t stream;
    cudaStreamCreate(&stream);
    const cudaMemcpyKind within = cudaMemcpyDeviceToDevice;
    const cudaArray_const_t source = plane;
    cudaChannelFormatDesc format;
    cudaGetChannelDesc(&format, source);
    const size_t row = W * format.x / 8;
    cudaMemcpyFromArray(copied, source, 0, 0, W * row, within);
    cudaMemcpy2DToArrayAsync(other, 0, 0, copied, row, row, W, within, stream);
    cudaMemcpy2DArrayToArray(other, 0, 0, source, 8, 2, 8, 2);
    cudaMemcpy2DFromArrayAsync(copied + 16, 8, other, 4, 0, 8, 4, within, stream);
    cudaMemcpy3DParms corner = {};
    corner.srcArray = box, corner.srcPos = make_cudaPos(1, 2, 1);
    corner.dstPtr = make_cudaPitchedPtr(copied + 24, 8, 2, 2);
    corner.extent = make_cudaExtent(2, 2, 2), corner.kind = within;
    cudaMemcpy3DAsync(&corner, stream);
    return cudaStreamSynchronize(stream);
}
