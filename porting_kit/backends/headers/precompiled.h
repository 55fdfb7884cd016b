// SYCL's header, for precompiling. DPC++ cannot store four of its own builtins in a precompiled header, so they stand
// behind templates here, which after_precompiled.h defines.
template <class Type> struct pk_counts;
template <class Type, unsigned index> struct pk_field;
template <class Type, unsigned index> struct pk_base;
#define __builtin_num_fields(Type) pk_counts<Type>::fields
#define __builtin_num_bases(Type) pk_counts<Type>::bases
#define __builtin_field_type(Type, index) pk_field<Type, index>::value
#define __builtin_base_type(Type, index) pk_base<Type, index>::value

#include <sycl/sycl.hpp>

// Optimising the host's side of oneDPL, which only submits kernels, would be most of a build. The standard headers come
// first, so that the program's own use of them is optimised.
#ifdef ONEDPL_USE_TBB_BACKEND
#include <algorithm>
#include <execution>
#include <numeric>
#ifndef __SYCL_DEVICE_ONLY__
#pragma clang optimize off
#endif
#include <oneapi/dpl/execution>
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/numeric>
#pragma clang optimize on
#endif

#undef __builtin_num_fields
#undef __builtin_num_bases
#undef __builtin_field_type
#undef __builtin_base_type
