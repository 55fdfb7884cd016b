// Pitched resources, integer channels and references bound to arrays.
#include <cstdio>

texture<short, cudaTextureType2D, cudaReadModeElementType> plane;
texture<unsigned, cudaTextureType1D, cudaReadModeElementType> line;

__global__ void read(cudaTextureObject_t rows, int *out) {
    out[0] = tex2D<unsigned char>(rows, 2.5f, 1.5f), out[1] = tex2D(plane, 1.5f, 1.5f), out[2] = tex1Dfetch(line, 2);
}

// Each of these arrays holds 0, 1, 2 and so on.
texture<int, cudaTextureType3D> volume;
texture<int, cudaTextureType1DLayered> lines;
static texture<int, cudaTextureType2DLayered> planes;
texture<int, cudaTextureTypeCubemap> cube;
texture<int, cudaTextureTypeCubemapLayered> cubes;

__global__ void read_shapes(int *out) {
    out[0] = tex3D(volume, 1.5f, 2.5f, 1.5f), out[1] = tex1DLayered(lines, 2.5f, 1), out[2] = tex2DLayered(planes, 0.5f, 1.5f, 2);
    out[3] = texCubemap(cube, -1, 0, 0), out[4] = texCubemapLayered(cubes, 0, 1, 0, 1);
}

cudaArray *counting(size_t height, size_t depth, unsigned flags) {
    int numbers[3 * 3 * 12];
    for (int i = 0; i < 3 * 3 * 12; ++i) numbers[i] = i;
    cudaMemcpy3DParms copy = {0};
    cudaMalloc3DArray(&copy.dstArray, &volume.channelDesc, make_cudaExtent(3, height, depth), flags);
    copy.extent = make_cudaExtent(3, height ? height : 1, depth);
    copy.srcPtr = make_cudaPitchedPtr(numbers, 3 * sizeof(int), 3, copy.extent.height);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return copy.dstArray;
}

void show_shapes() {
    cube.normalized = cubes.normalized = true;
    cudaBindTextureToArray(volume, counting(3, 2, 0));
    cudaBindTextureToArray(lines, counting(0, 2, cudaArrayLayered));
    cudaBindTextureToArray(planes, counting(3, 3, cudaArrayLayered));
    cudaBindTextureToArray(cube, counting(3, 6, cudaArrayCubemap));
    cudaBindTextureToArray(cubes, counting(3, 12, cudaArrayCubemap | cudaArrayLayered));
    int *out;
    cudaMallocManaged(&out, 5 * sizeof(int));
    read_shapes<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    printf("%d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4]);
}

int main() {
    const unsigned char bytes[2][4] = {{1, 2, 3, 4}, {5, 6, 250, 8}};
    const short shorts[2][2] = {{1, 2}, {3, -4}};
    const unsigned words[] = {10, 20, 30};
    unsigned char *rows;
    unsigned *linear;
    int *out;
    size_t pitch;
    cudaMallocManaged(&out, 3 * sizeof(int));
    cudaMallocPitch(&rows, &pitch, 4, 2);
    cudaMemcpy2D(rows, pitch, bytes, 4, 4, 2, cudaMemcpyHostToDevice);
    const cudaResourceType type = cudaResourceTypePitch2D;
    const cudaChannelFormatKind kind = cudaChannelFormatKindUnsigned;
    cudaResourceDesc resource = {};
    resource.resType = type, resource.res.pitch2D.devPtr = rows, resource.res.pitch2D.pitchInBytes = pitch;
    resource.res.pitch2D.width = 4, resource.res.pitch2D.height = 2;
    resource.res.pitch2D.desc = cudaCreateChannelDesc(8, 0, 0, 0, kind);
    const cudaTextureFilterMode filter = cudaFilterModePoint;
    const cudaTextureReadMode mode = cudaReadModeElementType;
    cudaTextureDesc sampler = {};
    sampler.filterMode = filter, sampler.readMode = mode;
    cudaTextureObject_t object;
    cudaCreateTextureObject(&object, &resource, &sampler, nullptr);

    const cudaChannelFormatDesc channel = cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindSigned);
    cudaArray_t array;
    cudaMallocArray(&array, &channel, 2, 2, cudaArrayDefault);
    cudaMemcpy2DToArray(array, 0, 0, shorts, 4, 4, 2, cudaMemcpyHostToDevice);
    cudaBindTextureToArray(plane, array, channel);
    cudaMalloc(&linear, sizeof words);
    cudaMemcpy(linear, words, sizeof words, cudaMemcpyHostToDevice);
    cudaBindTexture(nullptr, line, linear, sizeof words);

    read<<<1, 1>>>(object, out);
    cudaDeviceSynchronize();
    printf("%d %d %d\n", out[0], out[1], out[2]);
    show_shapes();
}
