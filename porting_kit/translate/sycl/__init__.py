"""CUDA to SYCL 2020.

A kernel becomes a host function that submits its own body, so a launch is an ordinary call. What CUDA's device code
reaches by name (indices, shared memory, symbols) is passed down to the functions that need it.
"""

from porting_kit.source.parse import Parsed
from porting_kit.translate import (
    child_launches,
    conversions,
    enum_numbers,
    shuffled_variables,
    standard,
    tables,
    textures,
    unported,
    wmma,
)
from porting_kit.translate.groups import FINDS_LANES, choose_helpers
from porting_kit.translate.port import Port
from porting_kit.translate.rows import apply_row, chosen_overload
from porting_kit.translate.sycl import (
    algorithms,
    builtins,
    function_pointers,
    groups,
    hazards,
    heap,
    host,
    implicit_parameters,
    indices,
    indirect_calls,
    kernels,
    lockstep,
    memory,
    pytorch,
    repairs,
    virtual_calls,
    warp_algorithms,
)
from porting_kit.translate.sycl.call_graph import INDEX_QUERIES, CallGraph
from porting_kit.translate.sycl.dimensions import Dimensions
from porting_kit.translate.translation import Translation

_THREADS = frozenset({"thread", "future", "pthread.h"})
_OF_LANES = frozenset({"warpSize", "lane_in_warp", "ballot"})
_LOCAL_NAMES = ("item", "flat_item", "config", "cgh", "dynamic_shared", "dynamic_local", "arguments")


def translate(parsed: Parsed, least_rank: int) -> Port:
    """A coalesced group may be one lane, which needs no repair. But code that numbers its lanes expects them all."""
    words = {token.text for token in parsed.tokens}
    if "coalesced_threads" in words and not words.isdisjoint(_OF_LANES):
        port = _translate(parsed, least_rank, {FINDS_LANES})
        if not any(note.id == "divergent-collective" for note in port.notes):
            return port
    return _translate(parsed, least_rank, set())


def _translate(parsed: Parsed, least_rank: int, chosen: set[str]) -> Port:
    translation = Translation(parsed, "sycl", _LOCAL_NAMES)
    translation.helpers.features |= chosen
    child_launches.rewrite(translation)
    pytorch.rewrite(translation)
    streams = host.has_streams(translation) or pytorch.has_streams(translation)
    rows = tables.rows("sycl", streams)
    declared = memory.find_declarations(translation)
    stores = lockstep.find_stores(translation)
    graph = CallGraph(translation, declared, stores)
    dimensions = Dimensions(translation, graph, least_rank)
    translation.helpers.values["RANK"] = str(dimensions.of_helpers.rank)
    features = {
        "has-streams": streams,
        "has-threads": parsed.sources.uses_openmp or not _THREADS.isdisjoint(parsed.sources.all_system_headers),
        "flat-blocks": dimensions.of_helpers.flat,
        f"rank-{dimensions.of_helpers.rank}": True,
        "syncs-grid": groups.syncs_grid(translation),
        "cub-scans": bool(translation.words & {"BlockScan", "WarpScan"}),
        "system-atomics": any(word.startswith("atomic") and word.endswith("_system") for word in translation.words),
        "host-reads": algorithms.host_reads_device_memory(translation),
        **host.features(translation),
    }
    translation.helpers.features |= {name for name, on in features.items() if on}
    choose_helpers(translation)
    # First, so that what it wraps around an expression lies outside what the rules do.
    repaired = repairs.repair(translation, graph, stores)
    shuffled_variables.initialize(translation)
    conversions.rewrite(translation, lambda conversion: graph.runs_on_device(conversion.site), set(stores))
    enum_numbers.rewrite(translation)
    indirect_calls.rewrite(translation, graph)
    heap.rewrite(translation, graph)
    function_pointers.export_device_functions(translation, graph)
    fillers = host.fillers(translation, streams)
    fillers["item"] = lambda token, _, __: [graph.item_at(token)]

    combined = warp_algorithms.rewrite(translation, graph, dimensions, repaired)
    indices.rewrite(translation, graph, dimensions, combined)

    for token in translation.names:
        if (
            token in repaired.replaced
            or token in combined
            or translation.apply_common_rule(token)
            or host.keep_branch(translation, token)
            or token.text in INDEX_QUERIES
            or groups.apply(translation, graph, dimensions, token)
            or builtins.apply(translation, graph, token)
        ):
            continue
        if (
            token.text in tables.cuda_names()
            and token.previous.text not in {".", "->"}
            and translation.is_builtin(token)
        ):
            if row := rows.get(chosen_overload(translation, token)):
                apply_row(translation, token, host.adapted(translation, token, row), fillers)
                host.keep_properties(translation, row)
                if row.name and row.name.startswith("oneapi::mkl::"):  # a type or constant, perhaps with no call
                    translation.headers.append("#include <oneapi/mkl/blas.hpp>")
            else:
                translation.note(token, "unsupported")
    algorithms.rewrite(translation)
    wmma.rewrite(translation)
    wmma.pass_item(translation, graph.item_at, repaired.replaced)
    standard.rewrite(translation, graph.item_at)
    textures.rewrite(translation)
    unported.rewrite(translation)
    host.rewrite_launches(translation, streams)
    # These copy text that the rules above have edited, so they come last.
    resources = implicit_parameters.Resources(translation, graph, dimensions)
    implicit_parameters.pass_resources(translation, graph, resources)
    kernels.rewrite_kernels(translation, graph, resources, repaired.narrow)
    memory.rewrite_symbols(translation, declared, resources.published)
    virtual_calls.rewrite(translation, graph)
    hazards.report(translation, graph, repaired, set(stores))

    return translation.finish("<sycl/sycl.hpp>")
