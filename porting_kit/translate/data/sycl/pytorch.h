// For a PyTorch extension. Its queue is in host.h.

//: current_stream
// Stands for PyTorch's current queue.
constexpr stream_t current_stream = nullptr;

//: current_properties
// Of the device that PyTorch's current queue is on.
inline device_properties *current_properties() {
    static thread_local device_properties properties;
    return &(properties = describe(q.get_device()));
}

//: check_status
#include <c10/util/Exception.h>
// Raises an error in Python if a call has failed.
inline void check_status(int status) { TORCH_CHECK(status == 0, "a call to SYCL failed with status ", status); }

//: atomic_add_any
// PyTorch has an atomic addition for each of its types.
template <class Type> Type atomic_add_any(Type *at, std::common_type_t<Type> value) {
    if constexpr (sizeof(Type) < 4) return atomic_add_narrow(at, value);
    else return device_atomic<Type>(*at).fetch_add(value);
}
