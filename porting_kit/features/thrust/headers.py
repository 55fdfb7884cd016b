"""What Thrust's CUDA back end brings along with any of its headers, and programs therefore forget to include."""

# By name, its header.
OWN = {
    name: f"thrust/{header}.h"
    for header, names in {
        "advance": "advance",
        "copy": "copy copy_if copy_n",
        "count": "count count_if",
        "distance": "distance",
        "execution_policy": "device host",
        "extrema": "min max min_element max_element minmax_element",
        "fill": "fill fill_n",
        "find": "find find_if",
        "for_each": "for_each",
        "functional": "plus minus multiplies maximum minimum greater less",
        "gather": "gather",
        "generate": "generate",
        "host_vector": "host_vector",
        "inner_product": "inner_product",
        "iterator/constant_iterator": "constant_iterator make_constant_iterator",
        "iterator/counting_iterator": "counting_iterator make_counting_iterator",
        "iterator/permutation_iterator": "permutation_iterator make_permutation_iterator",
        "iterator/transform_iterator": "transform_iterator make_transform_iterator",
        "iterator/zip_iterator": "zip_iterator make_zip_iterator",
        "pair": "pair make_pair",
        "reduce": "reduce reduce_by_key",
        "remove": "remove remove_if",
        "replace": "replace replace_if",
        "reverse": "reverse",
        "scan": "inclusive_scan exclusive_scan",
        "scatter": "scatter",
        "sequence": "sequence",
        "sort": "sort sort_by_key stable_sort",
        "tabulate": "tabulate",
        "transform": "transform",
        "transform_reduce": "transform_reduce",
        "tuple": "tuple make_tuple get tie",
        "unique": "unique unique_by_key",
    }.items()
    for name in names.split()
}
# By header of the standard library's, its names.
STANDARD = {
    "algorithm": "generate generate_n sort stable_sort transform for_each find find_if count_if reverse shuffle "
    "min_element max_element is_sorted all_of any_of",
    "array": "array",
    "atomic": "atomic",
    "cfloat": "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON",
    "chrono": "chrono",
    "iostream": "cout cerr",
    "iterator": "ostream_iterator back_inserter",
    "limits": "numeric_limits",
    "map": "map",
    "memory": "unique_ptr shared_ptr make_unique make_shared",
    "optional": "optional",
    "set": "set",
    "stdexcept": "runtime_error invalid_argument",
    "vector": "vector",
}
# CCCL 3 has dropped these, and `include/common/legacy_thrust.h` has them.
LEGACY_NAMES = frozenset({"unary_function", "binary_function", "identity", "not1", "not2"})
