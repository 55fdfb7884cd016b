// What precompiled.h leaves to be defined.
#ifdef __SYCL_DEVICE_ONLY__
template <class Type> struct pk_counts {
    static constexpr unsigned fields = __builtin_num_fields(Type), bases = __builtin_num_bases(Type);
};
template <class Type, unsigned index> struct pk_field {
    static decltype(__builtin_field_type(Type, index)) value;
};
template <class Type, unsigned index> struct pk_base {
    static decltype(__builtin_base_type(Type, index)) value;
};
#else
// The device pass describes the kernels in this file. The driver's way of including it is lost with a precompiled
// header.
#include <kernels-of-this-unit.h>
#endif
