// What rocThrust lacks, or takes in another form.

//: negation_of
// As thrust::not_fn, which rocThrust lacks before ROCm 7.
template <class Test> struct Negation {
    mutable Test test;
    template <class... Given> __host__ __device__ bool operator()(Given &&...given) const { return !test(given...); }
};
template <class Test> __host__ __device__ Negation<Test> negation_of(Test test) { return {test}; }
