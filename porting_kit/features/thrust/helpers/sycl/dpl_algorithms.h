// The algorithms of Thrust that oneDPL lacks, or has in another form.

//: dpl_workspace
// Room for an algorithm's copy of its values.
template <class Type> struct dpl_workspace {
    Type *library_workspace;
    explicit dpl_workspace(size_t count) { library_workspace = sycl::malloc_shared<Type>(count + 1, q); }
    dpl_workspace(const dpl_workspace &) = delete;
    ~dpl_workspace() { sycl::free(library_workspace, q); }
    Type *get() const { return library_workspace; }
};

//: sequence
// Fills with first, first + step, and so on.
template <class Policy, class Out, class Type = value_of<Out>> void sequence(Policy policy, Out out, Out last, Type first = 0, Type step = 1) {
    const oneapi::dpl::counting_iterator<std::ptrdiff_t> places(0);
    oneapi::dpl::transform(policy, places, places + (last - out), out, [=](std::ptrdiff_t place) { return first + step * Type(place); });
}

//: tabulate
// Fills each place with a function of its index.
template <class Policy, class Out, class Op> void tabulate(Policy policy, Out out, Out last, Op op) {
    const oneapi::dpl::counting_iterator<std::ptrdiff_t> places(0);
    oneapi::dpl::transform(policy, places, places + (last - out), out, op);
}

//: scan_before
// oneDPL's exclusive scan must be given its first value.
template <class Policy, class In, class Out, class Type = value_of<In>, class Op = std::plus<>>
Out scan_before(Policy policy, In first, In last, Out out, Type start = Type(), Op op = Op()) {
    return oneapi::dpl::exclusive_scan(policy, first, last, out, start, op);
}

//: differences
// Thrust may write the differences over the values, and oneDPL may not. So this works from a copy.
template <class Policy, class In, class Out, class Op = std::minus<>> Out differences(Policy policy, In first, In last, Out out, Op op = {}) {
    const dpl_workspace<value_of<In>> copy(last - first);
    return oneapi::dpl::adjacent_difference(policy, copy.get(), oneapi::dpl::copy(policy, first, last, copy.get()), out, op);
}

//: reduce_runs_in_place
// Programs write the totals over the keys or the values, which oneDPL does not allow. So this works from copies.
template <class Policy, class Keys, class Values, class... Rest> auto reduce_runs_in_place(Policy policy, Keys first, Keys last, Values values, Rest... rest) {
    const dpl_workspace<value_of<Keys>> keys(last - first);
    const dpl_workspace<value_of<Values>> copies(last - first);
    oneapi::dpl::copy_n(policy, values, last - first, copies.get());
    return oneapi::dpl::reduce_by_segment(policy, keys.get(), oneapi::dpl::copy(policy, first, last, keys.get()), copies.get(), rest...);
}

//: gather scatter
// Through a permutation iterator.
template <class Policy, class Map, class In, class Out> Out gather(Policy policy, Map first, Map last, In in, Out out) {
    const auto chosen = oneapi::dpl::make_permutation_iterator(in, first);
    return oneapi::dpl::copy(policy, chosen, chosen + (last - first), out);
}
template <class Policy, class In, class Map, class Out> void scatter(Policy policy, In first, In last, Map map, Out out) {
    oneapi::dpl::copy(policy, first, last, oneapi::dpl::make_permutation_iterator(out, map));
}

//: scatter_if
// Scatters the values whose stencil passes the test.
template <class Policy, class In, class Map, class Stencil, class Out, class Test = oneapi::dpl::identity>
void scatter_if(Policy policy, In first, In last, Map map, Stencil stencil, Out out, Test test = {}) {
    const auto all = oneapi::dpl::make_zip_iterator(first, stencil, oneapi::dpl::make_permutation_iterator(out, map));
    oneapi::dpl::for_each(policy, all, all + (last - first), [=](auto each) {
        if (test(std::get<1>(each))) std::get<2>(each) = std::get<0>(each);
    });
}

//: copy_where
// Thrust's copy_if with a stencil, which is tested in place of the values.
template <class Policy, class In, class Stencil, class Out, class Test> Out copy_where(Policy policy, In first, In last, Stencil stencil, Out out, Test test) {
    const auto pairs = oneapi::dpl::make_zip_iterator(first, stencil);
    const auto to = oneapi::dpl::make_zip_iterator(out, oneapi::dpl::discard_iterator());
    return out + (oneapi::dpl::copy_if(policy, pairs, pairs + (last - first), to, [=](auto pair) { return bool(test(std::get<1>(pair))); }) - to);
}

//: remove_copy_where
// Copies the values whose stencil fails the test.
template <class Policy, class In, class Stencil, class Out, class Test> Out remove_copy_where(Policy policy, In first, In last, Stencil stencil, Out out, Test test) {
    return copy_where(policy, first, last, stencil, out, [=](const auto &mark) { return !test(mark); });
}

//: remove_where
// Removes the values whose stencil passes the test.
template <class Policy, class Items, class Stencil, class Test> Items remove_where(Policy policy, Items first, Items last, Stencil stencil, Test test) {
    const dpl_workspace<value_of<Items>> kept(last - first);
    return oneapi::dpl::copy(policy, kept.get(), remove_copy_where(policy, first, last, stencil, kept.get(), test), first);
}

//: partition_copy_where
// Copies the values whose stencil passes the test to one place, and the rest to another.
template <class Policy, class In, class Stencil, class Passed, class Failed, class Test>
std::pair<Passed, Failed> partition_copy_where(Policy policy, In first, In last, Stencil stencil, Passed passed, Failed failed, Test test) {
    return {copy_where(policy, first, last, stencil, passed, test), remove_copy_where(policy, first, last, stencil, failed, test)};
}

//: partition_where
// Moves the values whose stencil passes the test to the front.
template <class Policy, class Items, class Stencil, class Test> Items partition_where(Policy policy, Items first, Items last, Stencil stencil, Test test) {
    const dpl_workspace<value_of<Items>> parted(last - first);
    const auto middle = copy_where(policy, first, last, stencil, parted.get(), test);
    oneapi::dpl::copy(policy, parted.get(), remove_copy_where(policy, first, last, stencil, middle, test), first);
    return first + (middle - parted.get());
}

//: transform_where
// Writes a result only where the stencil, or else the value, passes the test.
template <class Policy, class In, class Other, class Stencil, class Out, class Op, class Test>
Out transform_where(Policy policy, In first, In last, Other other, Stencil stencil, Out out, Op op, Test test) {
    const auto all = oneapi::dpl::make_zip_iterator(first, other, stencil, out);
    oneapi::dpl::for_each(policy, all, all + (last - first), [=](auto each) {
        if (test(std::get<2>(each))) std::get<3>(each) = op(std::get<0>(each), std::get<1>(each));
    });
    return out + (last - first);
}
template <class Policy, class In, class Stencil, class Out, class Op, class Test>
Out transform_where(Policy policy, In first, In last, Stencil stencil, Out out, Op op, Test test) {
    return transform_where(policy, first, last, oneapi::dpl::counting_iterator<int>(0), stencil, out, [=](auto &&value, int) { return op(value); }, test);
}
template <class Policy, class In, class Out, class Op, class Test> Out transform_where(Policy policy, In first, In last, Out out, Op op, Test test) {
    return transform_where(policy, first, last, first, out, op, test);
}

//: gather_if
// Gathers where the stencil passes the test.
template <class Policy, class Map, class Stencil, class In, class Out, class Test = oneapi::dpl::identity>
Out gather_if(Policy policy, Map first, Map last, Stencil stencil, In in, Out out, Test test = {}) {
    return transform_where(policy, first, last, stencil, out, [=](auto place) { return value_of<In>(in[place]); }, test);
}

//: replace_where
// Replaces the values whose stencil passes the test.
template <class Policy, class Items, class Stencil, class Test, class Type>
void replace_where(Policy policy, Items first, Items last, Stencil stencil, Test test, Type value) {
    transform_where(policy, stencil, stencil + (last - first), first, [=](const auto &) { return value; }, test);
}

//: replace_copy_where
// Copies the values, but for those whose stencil passes the test.
template <class Policy, class In, class Stencil, class Out, class Test, class Type>
Out replace_copy_where(Policy policy, In first, In last, Stencil stencil, Out out, Test test, Type value) {
    const auto all = oneapi::dpl::make_zip_iterator(first, stencil, out);
    oneapi::dpl::for_each(policy, all, all + (last - first), [=](auto each) {
        if (test(std::get<1>(each))) std::get<2>(each) = value;
        else std::get<2>(each) = std::get<0>(each);
    });
    return out + (last - first);
}

//: unique_count
// Counts the runs of equal values.
template <class Policy, class In, class Same = std::equal_to<>> std::ptrdiff_t unique_count(Policy policy, In first, In last, Same same = {}) {
    const auto is_new = [=](const auto &before, const auto &value) { return std::ptrdiff_t(!same(before, value)); };
    return first == last ? 0 : oneapi::dpl::transform_reduce(policy, first, last - 1, first + 1, std::ptrdiff_t(1), std::plus<>(), is_new);
}

//: unique_by_key
// Keeps the first pair of each run of equal keys.
template <class Policy, class Keys, class Values, class Equal = std::equal_to<>>
std::pair<Keys, Values> unique_by_key(Policy policy, Keys first, Keys last, Values values, Equal equal = {}) {
    const auto pairs = oneapi::dpl::make_zip_iterator(first, values);
    const auto same = [=](auto a, auto b) { return equal(std::get<0>(a), std::get<0>(b)); };
    const auto kept = oneapi::dpl::unique(policy, pairs, pairs + (last - first), same) - pairs;
    return {first + kept, values + kept};
}

//: unique_by_key_copy
// Copies the first pair of each run of equal keys.
template <class Policy, class Keys, class Values, class ToKeys, class ToValues, class Equal = std::equal_to<>>
std::pair<ToKeys, ToValues> unique_by_key_copy(Policy policy, Keys first, Keys last, Values values, ToKeys to_keys, ToValues to_values, Equal equal = {}) {
    const auto pairs = oneapi::dpl::make_zip_iterator(first, values);
    const auto out = oneapi::dpl::make_zip_iterator(to_keys, to_values);
    const auto same = [=](auto a, auto b) { return equal(std::get<0>(a), std::get<0>(b)); };
    const auto kept = oneapi::dpl::unique_copy(policy, pairs, pairs + (last - first), out, same) - out;
    return {to_keys + kept, to_values + kept};
}

//: join_by_key
// Gives two sorted lists of keys, with their values, to an algorithm that joins two lists.
template <class Join, class Policy, class Keys, class OtherKeys, class Values, class OtherValues, class ToKeys, class ToValues, class Less = std::less<>>
std::pair<ToKeys, ToValues> join_by_key(Join join, Policy policy, Keys first, Keys last, OtherKeys other_first, OtherKeys other_last, Values values,
                                        OtherValues other_values, ToKeys to_keys, ToValues to_values, Less less = {}) {
    const auto one = oneapi::dpl::make_zip_iterator(first, values);
    const auto other = oneapi::dpl::make_zip_iterator(other_first, other_values);
    const auto out = oneapi::dpl::make_zip_iterator(to_keys, to_values);
    const auto by_key = [=](auto a, auto b) { return less(std::get<0>(a), std::get<0>(b)); };
    const auto count = join(policy, one, one + (last - first), other, other + (other_last - other_first), out, by_key) - out;
    return {to_keys + count, to_values + count};
}

//: merge_by_key
// Merges two sorted lists of keys, with their values.
template <class... Given> auto merge_by_key(Given... given) { return join_by_key([](auto... all) { return oneapi::dpl::merge(all...); }, given...); }

//: set_union_by_key
// The keys of either sorted list, with their values.
template <class... Given> auto set_union_by_key(Given... given) { return join_by_key([](auto... all) { return oneapi::dpl::set_union(all...); }, given...); }

//: set_difference_by_key
// The keys that only the first sorted list has, with their values.
template <class... Given> auto set_difference_by_key(Given... given) { return join_by_key([](auto... all) { return oneapi::dpl::set_difference(all...); }, given...); }

//: set_symmetric_difference_by_key
// The keys that only one of the sorted lists has, with their values.
template <class... Given> auto set_symmetric_difference_by_key(Given... given) { return join_by_key([](auto... all) { return oneapi::dpl::set_symmetric_difference(all...); }, given...); }

//: set_intersection_by_key
// The values are the first list's.
template <class Policy, class Keys, class OtherKeys, class Values, class... Rest>
auto set_intersection_by_key(Policy policy, Keys first, Keys last, OtherKeys other_first, OtherKeys other_last, Values values, Rest... rest) {
    const auto join = [](auto... all) { return oneapi::dpl::set_intersection(all...); };
    return join_by_key(join, policy, first, last, other_first, other_last, values, make_constant_iterator(value_of<Values>()), rest...);
}

//: shuffle_items
#include <algorithm>
// oneDPL has no shuffle. The host sees shared memory, so it makes one.
template <class Policy, class Items, class Engine> void shuffle_items(Policy, Items first, Items last, Engine &&engine) {
    queue_of().wait();
    std::shuffle(raw_pointer_cast(first), raw_pointer_cast(last), engine);
}

//: sort_in_thread sort_by_key_in_thread
#include <functional>
// A stable sort that a work-item can make by itself, since it neither recurses nor allocates. It suits short lists.
template <class Items, class Less = std::less<>> void sort_in_thread(Items first, Items last, Less less = {}) {
    for (Items next = first; next != last; ++next)
        for (Items at = next; at != first && less(at[0], at[-1]); --at) std::swap(at[0], at[-1]);
}
template <class Keys, class Values, class Less = std::less<>> void sort_by_key_in_thread(Keys keys, Keys last, Values values, Less less = {}) {
    for (std::ptrdiff_t next = 0; next < last - keys; ++next)
        for (std::ptrdiff_t at = next; at && less(keys[at], keys[at - 1]); --at) std::swap(keys[at], keys[at - 1]), std::swap(values[at], values[at - 1]);
}
