// Asynchronous copies, which a port does at once, and the pipelines that they are staged in.

//: aligned_bytes
// A size, with the promise that it and both addresses are multiples of `alignment`.
template <size_t alignment> struct aligned_bytes {
    size_t value;
    constexpr explicit aligned_bytes(size_t value) : value(value) {}
    constexpr operator size_t() const { return value; }
};

//: copy_share
// Copies one thread's share of some bytes, in the widest pieces that their alignment allows.
template <size_t alignment> PORTABLE void copy_share(void *to, const void *from, size_t bytes, unsigned rank, unsigned threads) {
    struct alignas(alignment < 16 ? alignment : 16) Piece { char first; };
    for (size_t at = rank * sizeof(Piece); at < bytes; at += threads * sizeof(Piece))
        __builtin_memcpy(reinterpret_cast<Piece *>(static_cast<char *>(to) + at),
                         reinterpret_cast<const Piece *>(static_cast<const char *>(from) + at), sizeof(Piece));
}
template <class Type, class Size> constexpr size_t known_alignment = alignof(std::conditional_t<std::is_void_v<Type>, char, Type>);
template <class Type, size_t alignment> constexpr size_t known_alignment<Type, aligned_bytes<alignment>> = alignment;  //? aligned_size_t

//: copy_now
// In place of libcu++'s memcpy_async. The copy is done when this returns, so the barrier or pipeline has no part in it.
template <class Type, class Size, class Sync> PORTABLE void copy_now(Type *to, const void *from, Size bytes, Sync &) {
    copy_share<known_alignment<Type, Size>>(to, from, bytes, 0, 1);
}
template <class Group, class Type, class Size, class Sync> PORTABLE void copy_now(const Group &group, Type *to, const void *from, Size bytes, Sync &) {
    copy_share<known_alignment<Type, Size>>(to, from, bytes, group.thread_rank(), group.size());
}

//: copy_by_group
// In place of a cooperative group's memcpy_async. It takes a number of bytes, or the numbers of items at both ends.
template <class Group, class Type, class Size> PORTABLE void copy_by_group(const Group &group, Type *to, const void *from, Size bytes) {
    copy_share<known_alignment<Type, Size>>(to, from, bytes, group.thread_rank(), group.size());
}
template <class Group, class Type> PORTABLE void copy_by_group(const Group &group, Type *to, size_t room, const Type *from, size_t count) {
    copy_by_group(group, to, from, (room < count ? room : count) * sizeof(Type));
}

//: wait_for_group
// The group's copies were done at once, so its threads need only meet.
template <unsigned prior = 0, class Group> PORTABLE void wait_for_group(const Group &group) { group.sync(); }

//: copy_and_fill
// Copies 4, 8 or 16 bytes at once. The last `zeros` of them are cleared, and not read.
PORTABLE inline void copy_and_fill(void *to, const void *from, size_t bytes, size_t zeros = 0) {
    if (zeros == 0) return void(__builtin_memcpy(static_cast<int *>(to), static_cast<const int *>(from), bytes));
    for (size_t at = 0; at < bytes; ++at) static_cast<char *>(to)[at] = at + zeros < bytes ? static_cast<const char *>(from)[at] : 0;
}

//: thread_pipeline
// One thread's copies are done at once, so it has nothing to wait for.
struct thread_pipeline {
    PORTABLE void producer_acquire() {}
    PORTABLE void producer_commit() {}
    PORTABLE void consumer_wait() {}
    PORTABLE void consumer_release() {}
    PORTABLE bool quit() { return true; }  //? quit
};

//: wait_for_prior
// All of a thread's copies are done already.
template <int prior> PORTABLE void wait_for_prior(thread_pipeline &) {}

//: commit_to_barrier
// A thread's copies are done before it can arrive at the barrier.
template <class Barrier> PORTABLE void commit_to_barrier(thread_pipeline &, Barrier &) {}

//: stage_role
// What a thread does in a pipeline whose threads do not all do both.
enum class stage_role { producer, consumer };

//: pipeline_stages
// What the threads of a pipeline share.
template <@SCOPE, int count> struct pipeline_stages {};  //? !split-pipelines
template <@SCOPE, int count> struct pipeline_stages { counting_barrier filled[count], emptied[count]; };  //? split-pipelines

//: split_pipeline
// A ring of stages that producers fill and consumers empty. Each stage has a barrier for either.
struct split_pipeline {
    counting_barrier *filled, *emptied;
    unsigned stages, head = 0, tail = 0;
    // With no count of producers, every thread has both roles.
    template <class Group, int count> PORTABLE split_pipeline(const Group &group, pipeline_stages<@BLOCK, count> *state, size_t producers = 0)
        : filled(state->filled), emptied(state->emptied), stages(count) {
        for (int stage = 0; group.thread_rank() == 0 && stage < count; ++stage)
            init(filled + stage, producers ? producers : group.size()), init(emptied + stage, group.size() - producers);
        group.sync();
    }
    template <class Group, int count> PORTABLE split_pipeline(const Group &group, pipeline_stages<@BLOCK, count> *state, stage_role role)  //? pipeline_role
        : split_pipeline(group, state, count_votes(group, state->filled->pending, role == stage_role::producer)) {}  //? pipeline_role
    template <class Group, class Counter> PORTABLE static size_t count_votes(const Group &group, Counter &counter, bool vote) {  //? pipeline_role
        if (group.thread_rank() == 0) counter = 0;  //? pipeline_role
        group.sync(), counter += vote, group.sync();  //? pipeline_role
        const size_t votes = counter.load();  //? pipeline_role
        return group.sync(), votes;  //? pipeline_role
    }  //? pipeline_role
    PORTABLE void producer_acquire() { if (head >= stages) emptied[head % stages].wait(head / stages - 1); }
    PORTABLE void producer_commit() { filled[head++ % stages].arrive(); }
    PORTABLE void consumer_wait() { filled[tail % stages].wait(tail / stages); }
    PORTABLE void consumer_release() { emptied[tail++ % stages].arrive(); }
    PORTABLE void quit() {}  //? quit
};
