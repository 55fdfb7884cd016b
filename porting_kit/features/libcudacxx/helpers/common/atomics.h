// libcu++'s classes that are built on an atomic. translate/standard/ gives the values for each target's own words.

//: scoped_atomic
// A variable that is only used atomically. A narrow type is held in a whole word, as in libcu++.
template <class Type, @SCOPE scope = @SYSTEM> struct scoped_atomic {
    using Word = std::conditional_t<sizeof(Type) <= 4 && !std::is_same_v<Type, float> && !std::is_same_v<Type, unsigned>, int, Type>;
    mutable Word word;
    scoped_atomic() = default;
    constexpr scoped_atomic(Type value) : word(Word(value)) {}
    EVERYWHERE auto ref() const { return scoped_atomic_ref<Word, scope>(word); }
    template <class... Order> EVERYWHERE Type load(Order... order) const { return Type(ref().load(order...)); }
    template <class... Order> EVERYWHERE void store(Type value, Order... order) { ref().store(Word(value), order...); }
    EVERYWHERE operator Type() const { return load(); }
    EVERYWHERE Type operator=(Type value) { return store(value), value; }
    template <class... Order> EVERYWHERE Type exchange(Type value, Order... order) { return Type(ref().exchange(Word(value), order...)); }  //? exchange
    template <class... Order> EVERYWHERE Type fetch_add(Type value, Order... order) { return ref().fetch_add(value, order...); }
    template <class... Order> EVERYWHERE Type fetch_sub(Type value, Order... order) { return ref().fetch_sub(value, order...); }
    template <class... Order> EVERYWHERE Type fetch_min(Type value, Order... order) { return ref().fetch_min(value, order...); }  //? fetch_min
    template <class... Order> EVERYWHERE Type fetch_max(Type value, Order... order) { return ref().fetch_max(value, order...); }  //? fetch_max
    template <class... Order> EVERYWHERE Type fetch_and(Type value, Order... order) { return ref().fetch_and(value, order...); }  //? atomic-and
    template <class... Order> EVERYWHERE Type fetch_or(Type value, Order... order) { return ref().fetch_or(value, order...); }  //? atomic-or
    template <class... Order> EVERYWHERE Type fetch_xor(Type value, Order... order) { return ref().fetch_xor(value, order...); }  //? atomic-xor
    EVERYWHERE Type operator+=(Type value) { return fetch_add(value) + value; }
    EVERYWHERE Type operator-=(Type value) { return fetch_sub(value) - value; }  //? -=
    EVERYWHERE Type operator&=(Type value) { return fetch_and(value) & value; }  //? &=
    EVERYWHERE Type operator|=(Type value) { return fetch_or(value) | value; }  //? |=
    EVERYWHERE Type operator^=(Type value) { return fetch_xor(value) ^ value; }  //? ^=
    EVERYWHERE Type operator++() { return fetch_add(1) + 1; }  //? ++
    EVERYWHERE Type operator++(int) { return fetch_add(1); }  //? ++
    EVERYWHERE Type operator--() { return fetch_sub(1) - 1; }  //? --
    EVERYWHERE Type operator--(int) { return fetch_sub(1); }  //? --
    template <class... Order> EVERYWHERE bool compare_exchange_strong(Type &expected, Type value, Order... order) {  //? atomic-compare
        for (Word seen = Word(expected); !ref().compare_exchange_strong(seen, Word(value), order...);)  //? atomic-compare
            if (sizeof(Type) >= 4 || Type(seen) != expected) return expected = Type(seen), false;  //? atomic-compare
        return true;  //? atomic-compare
    }  //? atomic-compare
    template <class... Order> EVERYWHERE bool compare_exchange_weak(Type &expected, Type value, Order... order) {  //? compare_exchange_weak
        return compare_exchange_strong(expected, value, order...);  //? compare_exchange_weak
    }  //? compare_exchange_weak
    template <class... Order> EVERYWHERE void wait(Type old, Order... order) const { while (load(order...) == old) {} }  //? atomic-wait
    EVERYWHERE void notify_one() {}  //? notify_one
    EVERYWHERE void notify_all() {}  //? notify_all
};

//: scoped_latch
// A counter that threads wait to reach zero.
template <@SCOPE scope = @SYSTEM> struct scoped_latch {
    scoped_atomic<long, scope> counter;
    constexpr explicit scoped_latch(long count) : counter(count) {}
    EVERYWHERE void count_down(long count = 1) { counter.fetch_sub(count); }
    EVERYWHERE bool try_wait() const { return counter.load() == 0; }
    EVERYWHERE void wait() const { while (!try_wait()) {} }
    EVERYWHERE void arrive_and_wait(long count = 1) { count_down(count), wait(); }  //? arrive_and_wait
};

//: scoped_semaphore scoped_binary_semaphore
// A count of permits, which a thread spins for.
template <@SCOPE scope, long most = 0x7fffffff> struct scoped_semaphore {
    using Count = std::conditional_t<most == 1, int, long>;
    scoped_atomic<Count, scope> permits;
    constexpr explicit scoped_semaphore(long count = 0) : permits(count) {}
    EVERYWHERE void release(long count = 1) { permits.fetch_add(count); }
    EVERYWHERE void acquire() { while (!try_acquire()) {} }
    EVERYWHERE bool try_acquire() {
        for (Count left = permits.load(); left > 0;)
            if (permits.compare_exchange_strong(left, left - 1)) return true;
        return false;
    }
};
template <@SCOPE scope> using scoped_binary_semaphore = scoped_semaphore<scope, 1>;

//: counting_barrier
// A barrier at which a thread may arrive without waiting. The last to arrive begins the next phase.
struct counting_barrier {
    using arrival_token = unsigned;
    scoped_atomic<unsigned, @BLOCK> expected, pending, phase;
    PORTABLE friend void init(counting_barrier *barrier, unsigned count) { barrier->expected = count, barrier->pending = count, barrier->phase = 0; }
    PORTABLE arrival_token arrive(unsigned count = 1) {
        const arrival_token token = phase;
        if (pending.fetch_sub(count) == count) pending = expected.load(), phase = token + 1;
        return token;
    }
    PORTABLE void wait(arrival_token token) const { while (phase == token) {} }
    PORTABLE void wait_parity(bool parity) const { while (phase % 2 == parity) {} }  //? wait_parity
    PORTABLE void arrive_and_wait() { wait(arrive()); }  //? arrive_and_wait
    PORTABLE void arrive_and_drop() { expected.fetch_sub(1), arrive(); }  //? arrive_and_drop
};
