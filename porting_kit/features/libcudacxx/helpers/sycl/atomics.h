// What the helpers for libcu++ ask of SYCL.

//: scoped_atomic_ref
// SYCL's atomic_ref, with libcu++'s defaults.
template <class Type, sycl::memory_scope scope = sycl::memory_scope::system>
struct scoped_atomic_ref : sycl::atomic_ref<Type, sycl::memory_order::seq_cst, scope> {
    explicit scoped_atomic_ref(Type &variable) : scoped_atomic_ref::atomic_ref(variable) {}
    Type operator=(Type value) const { return this->store(value), value; }
    void wait(Type old, sycl::memory_order order = sycl::memory_order::seq_cst) const { while (this->load(order) == old) {} }  //? atomic-wait
    void notify_one() const {}  //? notify_one
    void notify_all() const {}  //? notify_all
};

//: scoped_fence
// SYCL's fence, with libcu++'s default.
inline void scoped_fence(sycl::memory_order order, sycl::memory_scope scope = sycl::memory_scope::system) { sycl::atomic_fence(order, scope); }

//: block_barrier
#include <assert.h>
// Every work-item of the group arrives and then waits, so the wait is the work-group's barrier.
struct block_barrier {
    struct arrival_token {};
    unsigned expected;
    friend void init(block_barrier *barrier, unsigned count) { barrier->expected = count; }
    arrival_token arrive() const { return {}; }  //? arrive
    template <class Group> void wait(Group group, arrival_token) const { arrive_and_wait(group); }  //? arrive
    template <class Group> void arrive_and_wait(Group group) const {
        assert(expected == group.get_local_linear_range());
        sycl::group_barrier(group);
    }
};

//: block_pipeline
// Every work-item of the group both copies and consumes. Copies are done at once, so barriers alone keep the stages apart.
struct block_pipeline {
    any_group group;
    template <class State> block_pipeline(const any_group &group, State *) : group(group) { group.sync(); }
    void producer_acquire() {}
    void producer_commit() {}
    void consumer_wait() { group.sync(); }
    void consumer_release() { group.sync(); }
    void quit() {}  //? quit
};
