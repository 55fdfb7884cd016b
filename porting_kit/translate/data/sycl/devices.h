// Several devices. host.h has their queues.

//: is_device
// Sets the last error if there is no such device.
inline bool is_device(int number) { return size_t(number) < default_queues.size() || (last_error = sycl_invalid_device, false); }

//: set_device
// From here on `q` is that device's default queue.
inline void set_device(int number) {
    if (is_device(number)) q = default_queues[current_device = number];
}

//: with_device
// Answers a question about a device that need not be the current one.
template <class Question> auto with_device(int number, Question question) {
    const int earlier = current_device;
    set_device(number);
    const auto answer = question();
    return set_device(earlier), answer;
}

//: per_device on_each_device per_device_variable
#include <map>
#include <vector>
// A variable that each device has its own copy of. It has that variable's size, and `&` gives the current device's copy.
template <class Type> struct per_device {
    char unused[sizeof(Type)];
    static std::map<const per_device *, std::vector<Type *>> &copies() {
        static std::map<const per_device *, std::vector<Type *>> all;
        return all;
    }
    Type *operator&() const { return copies().at(this)[current_device]; }
    std::remove_extent_t<Type> &operator[](size_t) const;  // only for sizeof
};
template <class Type> per_device<Type> &on_each_device(Type *first, const Type *value) {
    auto *const variable = new per_device<Type>;
    std::vector<Type *> &copies = per_device<Type>::copies()[variable];
    for (sycl::queue &queue : default_queues) {
        copies.push_back(copies.empty() ? first : sycl::malloc_device<Type>(1, queue));
        (value ? queue.memcpy((void *)copies.back(), (const void *)value, sizeof(Type)) : queue.memset((void *)copies.back(), 0, sizeof(Type))).wait();
    }
    return *variable;
}
template <class Type> auto &per_device_variable(Type *first) { return on_each_device<Type>(first, nullptr); }
template <class Type> auto &per_device_variable(Type *first, const std::remove_reference_t<Type> &value) { return on_each_device(first, &value); }

//: can_access_peer
// SYCL 2020 has no peer access, so without DPC++'s extension the answer is no.
inline bool can_access_peer(int device, int peer) {
    if (!is_device(device) || !is_device(peer) || device == peer) return false;
#ifdef __LIBSYCL_MAJOR_VERSION  // DPC++
    return default_queues[device].get_device().ext_oneapi_can_access_peer(default_queues[peer].get_device());
#else
    return false;
#endif
}

//: peer_attribute
// By CUDA's numbers. Only access is asked of SYCL: the rank is 0, and atomics are not promised.
inline int peer_attribute(int attribute, int device, int peer) { return can_access_peer(device, peer) && attribute == 2; }

//: open_to
#include <mutex>
#include <set>
#include <utility>
// Lets a device's kernels use the memory of a peer, for the rest of the run.
inline void open_to(int device, int peer) {
    static std::mutex lock;
    static std::set<std::pair<int, int>> opened;
    const std::lock_guard held(lock);
    if (device == peer || !opened.emplace(device, peer).second) return;
#ifdef __LIBSYCL_MAJOR_VERSION  // DPC++
    default_queues.at(device).get_device().ext_oneapi_enable_peer_access(default_queues.at(peer).get_device());
#else
    throw sycl::exception(sycl::errc::feature_not_supported, "this SYCL has no peer access");
#endif
}

//: set_peer_access
#include <atomic>
#include <vector>
// For the current device. As in CUDA, it fails if it would change nothing.
inline void set_peer_access(int peer, bool enabled) {
    static std::vector<std::atomic<bool>> states(default_queues.size() * default_queues.size());
    if (!is_device(peer) || peer == current_device) return void(last_error = sycl_invalid_device);
    if (enabled) open_to(current_device, peer);
    if (states[current_device * default_queues.size() + peer].exchange(enabled) == enabled) last_error = sycl_status(enabled ? 704 : 705);
}

//: copy_and_wait
// As in CUDA, a copy between two devices comes after the work of both.
inline void copy_and_wait(void *to, const void *from, size_t bytes) {
    const auto is_on_device = [](const void *memory) { return sycl::get_pointer_type(memory, q.get_context()) == sycl::usm::alloc::device; };
    if (is_on_device(to) && is_on_device(from)) wait_for_all_queues();
    queue_of().memcpy(to, from, bytes).wait_and_throw();
}
