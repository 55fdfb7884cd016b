// Volumes, layers, cubemaps, gathers and mipmaps. Every array holds i * i % 23 + (its level * 100), in memory's order.
#include <vector>

constexpr int N = 64;

// Multiples of 1/8, which the filter's weights hold exactly, from -2 to beyond the far edge.
__device__ float coordinate(int axis) { return (threadIdx.x * (7 + 6 * axis) % (67 - 8 * axis)) / 8.0f - 2; }

__global__ void volume(cudaTextureObject_t t, float3 scale, float *out) {
    out[threadIdx.x] = tex3D<float>(t, coordinate(0) * scale.x, coordinate(1) * scale.y, coordinate(2) * scale.z);
}

__global__ void layers(cudaTextureObject_t lines, cudaTextureObject_t planes, float *out) {
    const int layer = threadIdx.x % 4;  // the last is one too many
    out[threadIdx.x] = tex1DLayered<float>(lines, coordinate(0), layer);
    tex2DLayered(out + N + threadIdx.x, planes, coordinate(0), coordinate(1), layer);
}

__device__ float3 direction() {
    const int i = threadIdx.x;
    return make_float3(i * 5 % 13 - 6.137f, i * 7 % 11 - 5.271f, i * 3 % 17 - 8.419f);
}

__global__ void cubes(cudaTextureObject_t one, cudaTextureObject_t two, float *out) {
    const float3 d = direction();
    out[threadIdx.x] = texCubemap<float>(one, d.x, d.y, d.z);
    out[N + threadIdx.x] = texCubemapLayered<float>(two, d.x, d.y, d.z, threadIdx.x % 2);
}

__global__ void gather(cudaTextureObject_t t, float4 *out) {
    out[threadIdx.x] = tex2Dgather<float4>(t, coordinate(0), coordinate(1), threadIdx.x % 2);
}

struct Mipmaps { cudaTextureObject_t line, plane, box, lines, planes, cube, cubes; };

__global__ void levels(Mipmaps t, float *out) {
    const float x = (threadIdx.x % 8 + 0.25f) / 8, y = (threadIdx.x / 8 + 0.25f) / 8, level = threadIdx.x % 13 * 0.3125f - 0.25f;
    const float3 d = direction();
    out += threadIdx.x;
    out[0] = tex1DLod<float>(t.line, x, level);
    out[N] = tex2DLod<float>(t.plane, x, y, level);
    out[2 * N] = tex3DLod<float>(t.box, x, y, x, level);
    out[3 * N] = tex1DLayeredLod<float>(t.lines, x, 1, level);
    out[4 * N] = tex2DLayeredLod<float>(t.planes, x, y, 1, level);
    out[5 * N] = texCubemapLod<float>(t.cube, d.x, d.y, d.z, level);
    out[6 * N] = texCubemapLayeredLod<float>(t.cubes, d.x, d.y, d.z, 1, level);
}

__global__ void formats(cudaTextureObject_t halves, cudaTextureObject_t colours, cudaTextureObject_t shorts, float *out) {
    const float x = threadIdx.x + 0.5f;
    const float4 colour = tex2D<float4>(colours, x, 0.5f);
    out += threadIdx.x;
    out[0] = tex2D<float2>(halves, x, 1.5f).y, out[N] = colour.z, out[2 * N] = colour.w, out[3 * N] = tex1D<float>(shorts, x);
}

void fill(cudaArray_t array, int level = 0) {
    cudaChannelFormatDesc format;
    cudaExtent extent;
    cudaArrayGetInfo(&format, &extent, nullptr, array);
    extent.height += !extent.height, extent.depth += !extent.depth;
    const size_t row = extent.width * (format.x + format.y) / 32;
    std::vector<float> values(row * extent.height * extent.depth);
    for (size_t i = 0; i < values.size(); ++i) values[i] = i * i % 23 + 100 * level;
    cudaMemcpy3DParms copy = {0};
    copy.srcPtr = make_cudaPitchedPtr(values.data(), row * sizeof(float), extent.width, extent.height);
    copy.dstArray = array, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
}

cudaTextureObject_t over(cudaArray_t array, const cudaTextureDesc &how) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray, resource.res.array.array = array;
    cudaTextureObject_t made = 0;
    cudaCreateTextureObject(&made, &resource, &how, nullptr);
    return made;
}

cudaArray_t filled(cudaExtent extent, unsigned flags, cudaChannelFormatDesc format = cudaCreateChannelDesc<float>()) {
    cudaArray_t array;
    cudaMalloc3DArray(&array, &format, extent, flags);
    return fill(array), array;
}

cudaTextureObject_t of_bytes(cudaChannelFormatDesc format, const void *bytes, int rows, const cudaTextureDesc &how) {
    cudaArray_t array;
    cudaMallocArray(&array, &format, N, rows);
    cudaMemcpyToArray(array, 0, 0, bytes, (rows ? rows : 1) * N * (format.x + format.y + format.z + format.w) / 8, cudaMemcpyHostToDevice);
    return over(array, how);
}

std::vector<cudaMipmappedArray *> all_mipmaps;

cudaTextureObject_t mipmapped(cudaExtent extent, unsigned flags, cudaTextureFilterMode between) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMipmappedArray_t mipmap;
    cudaMallocMipmappedArray(&mipmap, &format, extent, 9, flags);  // four levels reach a single texel
    cudaArray_t level;
    for (int number = 0; number < 4; ++number) cudaGetMipmappedArrayLevel(&level, mipmap, number), fill(level, number);
    all_mipmaps.push_back(mipmap);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeMipmappedArray, resource.res.mipmap.mipmap = mipmap;
    cudaTextureDesc how = {};
    how.normalizedCoords = 1, how.mipmapFilterMode = between, how.maxMipmapLevelClamp = 2.75f;
    cudaTextureObject_t made;
    cudaCreateTextureObject(&made, &resource, &how, nullptr);
    return made;
}

int main() {
    float *of_volume, *of_layers, *of_cubes, *of_levels, *of_formats;
    float4 *gathered;
    cudaMalloc(&of_volume, 8 * N * sizeof(float));
    cudaMalloc(&of_layers, 2 * N * sizeof(float));
    cudaMalloc(&of_cubes, 2 * N * sizeof(float));
    cudaMalloc(&gathered, N * sizeof(float4));
    cudaMalloc(&of_levels, 7 * N * sizeof(float));
    cudaMalloc(&of_formats, 4 * N * sizeof(float));

    // Normalised coordinates are exact, since the sizes are powers of two. Each axis has another mode.
    cudaArray_t box = filled(make_cudaExtent(4, 4, 2), cudaArrayDefault);
    for (int k = 0; k < 8; ++k) {
        cudaTextureDesc how = {};
        for (int axis = 0; axis < 3; ++axis) how.addressMode[axis] = cudaTextureAddressMode((k / 2 + axis) % 4);
        how.filterMode = cudaTextureFilterMode(k % 2), how.normalizedCoords = 1, how.borderColor[0] = -5;
        const cudaTextureObject_t texture = over(box, how);
        if (!texture || texture == 0) return 1;
        volume<<<1, N>>>(texture, make_float3(0.25f, 0.25f, 0.5f), of_volume + k * N);
    }

    cudaTextureDesc point = {}, linear = {};
    linear.filterMode = cudaFilterModeLinear;
    layers<<<1, N>>>(over(filled(make_cudaExtent(5, 0, 3), cudaArrayLayered), linear),
                     over(filled(make_cudaExtent(5, 4, 3), cudaArrayLayered), linear), of_layers);
    gather<<<1, N>>>(over(filled(make_cudaExtent(5, 4, 0), cudaArrayTextureGather, cudaCreateChannelDesc<float2>()), point), gathered);

    cudaTextureDesc on_faces = {};
    on_faces.normalizedCoords = 1;
    cubes<<<1, N>>>(over(filled(make_cudaExtent(8, 8, 6), cudaArrayCubemap), on_faces),
                    over(filled(make_cudaExtent(8, 8, 12), cudaArrayCubemap | cudaArrayLayered), on_faces), of_cubes);

    const Mipmaps mipmaps = {
        mipmapped(make_cudaExtent(8, 0, 0), 0, cudaFilterModePoint),
        mipmapped(make_cudaExtent(8, 4, 0), 0, cudaFilterModeLinear),
        mipmapped(make_cudaExtent(4, 2, 8), 0, cudaFilterModeLinear),
        mipmapped(make_cudaExtent(8, 0, 2), cudaArrayLayered, cudaFilterModeLinear),
        mipmapped(make_cudaExtent(8, 4, 2), cudaArrayLayered, cudaFilterModePoint),
        mipmapped(make_cudaExtent(8, 8, 6), cudaArrayCubemap, cudaFilterModeLinear),
        mipmapped(make_cudaExtent(8, 8, 12), cudaArrayCubemap | cudaArrayLayered, cudaFilterModePoint),
    };
    levels<<<1, N>>>(mipmaps, of_levels);

    // The halves' rows have 256 bytes, so AMD's texture units can take them.
    unsigned short words[4 * N];
    for (int i = 0; i < 4 * N; ++i) words[i] = (i * 2731 + 32768) & 0xbfff;
    cudaTextureDesc fractions = {}, colours = {};
    fractions.readMode = colours.readMode = cudaReadModeNormalizedFloat, colours.sRGB = 1;
    formats<<<1, N>>>(of_bytes(cudaCreateChannelDescHalf2(), words, 2, point), of_bytes(cudaCreateChannelDesc<uchar4>(), words, 1, colours),
                      of_bytes(cudaCreateChannelDesc<short>(), words, 0, fractions), of_formats);
    for (cudaMipmappedArray *mipmap : all_mipmaps) cudaFreeMipmappedArray(mipmap);
    const bool described = cudaCreateChannelDescHalf().x + cudaCreateChannelDescHalf4().w == 32 && cudaCreateChannelDescHalf().f != cudaChannelFormatKindNone;
    return described ? cudaDeviceSynchronize() : 2;
}
