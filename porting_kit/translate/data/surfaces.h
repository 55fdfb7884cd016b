// CUDA's surface functions, for both targets. See arrays.h.

//: surface_address
#include <cassert>
// Where a value lies in a surface, or null if the access is to be ignored. x counts bytes.
template <class Value> PORTABLE Value *surface_address(const surface_object &surface, int x, int y, int z, @BOUNDARY mode) {
    const texel_array &texels = surface.texels;
    int at[] = {x / int(sizeof(Value)), y, z};
    for (int axis = 0; axis < 3; ++axis) {
        const int size = axis ? texels.size(axis) : int(texels.pitchInBytes / sizeof(Value));
        if (unsigned(at[axis]) < unsigned(size)) continue;
        assert(mode != @TRAP);
        if (mode != @NEAREST || !size) return nullptr;
        at[axis] = at[axis] < 0 ? 0 : size - 1;
    }
    return reinterpret_cast<Value *>(texels.at(at[0] * sizeof(Value), at[1], at[2]));
}

//: surf1Dread
// Reads a surface that is a line.
template <class Value> PORTABLE Value surf1Dread(const surface_object &surface, int x, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, 0, 0, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surf1Dread(Value *result, const surface_object &surface, At... at) { *result = surf1Dread<Value>(surface, at...); }  //? fetches-into

//: surf1Dwrite
// Writes to a surface that is a line.
template <class Value> PORTABLE void surf1Dwrite(Value value, const surface_object &surface, int x, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, 0, 0, mode)) *at = value;
}

//: surf2Dread
// Reads a surface that is a plane.
template <class Value> PORTABLE Value surf2Dread(const surface_object &surface, int x, int y, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, y, 0, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surf2Dread(Value *result, const surface_object &surface, At... at) { *result = surf2Dread<Value>(surface, at...); }  //? fetches-into

//: surf2Dwrite
// Writes to a surface that is a plane.
template <class Value> PORTABLE void surf2Dwrite(Value value, const surface_object &surface, int x, int y, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, y, 0, mode)) *at = value;
}

//: surf3Dread
// Reads a surface that is a volume.
template <class Value> PORTABLE Value surf3Dread(const surface_object &surface, int x, int y, int z, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, y, z, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surf3Dread(Value *result, const surface_object &surface, At... at) { *result = surf3Dread<Value>(surface, at...); }  //? fetches-into

//: surf3Dwrite
// Writes to a surface that is a volume.
template <class Value> PORTABLE void surf3Dwrite(Value value, const surface_object &surface, int x, int y, int z, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, y, z, mode)) *at = value;
}

//: surf1DLayeredread
// Reads a surface that is layers of lines.
template <class Value> PORTABLE Value surf1DLayeredread(const surface_object &surface, int x, int layer, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, 0, layer, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surf1DLayeredread(Value *result, const surface_object &surface, At... at) { *result = surf1DLayeredread<Value>(surface, at...); }  //? fetches-into

//: surf1DLayeredwrite
// Writes to a surface that is layers of lines.
template <class Value> PORTABLE void surf1DLayeredwrite(Value value, const surface_object &surface, int x, int layer, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, 0, layer, mode)) *at = value;
}

//: surf2DLayeredread
// Reads a surface that is layers of planes.
template <class Value> PORTABLE Value surf2DLayeredread(const surface_object &surface, int x, int y, int layer, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, y, layer, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surf2DLayeredread(Value *result, const surface_object &surface, At... at) { *result = surf2DLayeredread<Value>(surface, at...); }  //? fetches-into

//: surf2DLayeredwrite
// Writes to a surface that is layers of planes.
template <class Value> PORTABLE void surf2DLayeredwrite(Value value, const surface_object &surface, int x, int y, int layer, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, y, layer, mode)) *at = value;
}

//: surfCubemapread
// Reads a surface that is a cube.
template <class Value> PORTABLE Value surfCubemapread(const surface_object &surface, int x, int y, int face, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, y, face, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surfCubemapread(Value *result, const surface_object &surface, At... at) { *result = surfCubemapread<Value>(surface, at...); }  //? fetches-into

//: surfCubemapwrite
// Writes to a surface that is a cube.
template <class Value> PORTABLE void surfCubemapwrite(Value value, const surface_object &surface, int x, int y, int face, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, y, face, mode)) *at = value;
}

//: surfCubemapLayeredread
// Reads a surface that is layers of cubes.
template <class Value> PORTABLE Value surfCubemapLayeredread(const surface_object &surface, int x, int y, int slice, @BOUNDARY mode = @TRAP) {
    const Value *at = surface_address<Value>(surface, x, y, slice, mode);
    return at ? *at : Value{};
}
template <class Value, class... At> PORTABLE void surfCubemapLayeredread(Value *result, const surface_object &surface, At... at) { *result = surfCubemapLayeredread<Value>(surface, at...); }  //? fetches-into

//: surfCubemapLayeredwrite
// Writes to a surface that is layers of cubes.
template <class Value> PORTABLE void surfCubemapLayeredwrite(Value value, const surface_object &surface, int x, int y, int slice, @BOUNDARY mode = @TRAP) {
    if (Value *at = surface_address<Value>(surface, x, y, slice, mode)) *at = value;
}
