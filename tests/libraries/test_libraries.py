"""Each library's routines against NumPy, on the engine and in SYCL."""

import re
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest

import porting_kit as pk
from tests.libraries import routines
from tests.libraries.marks import BOTH, TEMPLATES

HERE = Path(__file__).parent


def results(program, to):
    report = program.verify(to=to, timed=False)
    assert report.ok, report
    return [(report.arrays[dialect], report.stdout[dialect]) for dialect in ("cuda", to)]


def steps(count, scale=1, shift=5):
    return (np.arange(count) * 37 % 17 - shift) / scale


@BOTH
@pytest.mark.parametrize(
    "family",
    [
        pytest.param(one, id=name, marks=[pytest.mark.slow] * (name != "real"))
        for name, one in routines.FAMILIES.items()
    ],
)
def test_every_blas_routine_in_both_pointer_modes(to, family):
    expected = family.expected()
    for arrays, _ in results(pk.loads(family.program()), to):
        for letter, tolerance in zip(family.types, (2e-5, 1e-13), strict=True):
            for mode in arrays[letter].reshape(2, *expected.shape):
                for call, got, want in zip(family.cases, mode, expected, strict=True):
                    np.testing.assert_allclose(got, want, tolerance, tolerance, err_msg=call)


@BOTH
@pytest.mark.slow
def test_blas_in_mixed_types(to):
    """Every value is a small whole number, so each type holds the results exactly."""
    x = steps(128, shift=8) % 5 - 2
    products = np.tile(x, (2, 1))
    for count, made in enumerate(products, 1):
        for at in (0, 40)[:count]:
            a, b, c = (
                routines.matrix(x[at:], 4, 3),
                routines.matrix(x[at + 1 :], 4, 5),
                routines.matrix(made[at:], 3, 5),
            )
            c[:] = 2 * a.T @ b - c
    one, two = products
    of_vectors = np.concatenate([[x[:18:2] @ x[1:10], 5], x[2:20], 2 * x[20:29] + 4 * x[:18:2], x[29:]])
    pairs = x.view(complex)
    for arrays, _ in results(pk.load(HERE / "mixed.cu"), to):
        brains = (arrays["brains"].astype(np.uint32) << 16).view(np.float32)
        assert arrays["halves"].reshape(-1, 128).tolist() == np.array([x, one, two, two, one, of_vectors]).tolist()
        assert brains.reshape(-1, 128).tolist() == np.array([x, one, of_vectors]).tolist()
        assert arrays["floats"].reshape(-1, 128).tolist() == np.array([x, one, two, two, of_vectors]).tolist()
        assert arrays["sums"].tolist() == one.tolist()
        assert arrays["doubles"][128:132].view(complex).tolist() == [
            pairs[:9] @ pairs[9:18],
            np.vdot(pairs[:9], pairs[9:18]),
        ]


@BOTH
def test_batched_solvers(to):
    given = (steps(200, 4, 8) + np.arange(200) % 3).reshape(2, 100)
    for arrays, _ in results(pk.load(HERE / "solvers.cu"), to):
        assert arrays["infos"].tolist() == [0, 0, 0, 0, 0, 0, 0, 0, 2]
        for batch, data in enumerate(given):
            a, b, tall = routines.matrix(data, 5, 5), routines.matrix(data[50:], 6, 2), routines.matrix(data, 6, 3)

            def got(name, rows, columns, start=100 * batch, arrays=arrays):
                return routines.matrix(arrays[name][start:], rows, columns)

            exchanged = a.copy()
            for row, other in enumerate(arrays["pivots"][5 * batch :][:5] - 1):
                exchanged[[row, other]] = exchanged[[other, row]]
            for name, whole in (("factors", exchanged), ("unpivoted", a)):
                both = got(name, 5, 5)
                np.testing.assert_allclose((np.tril(both, -1) + np.eye(5)) @ np.triu(both), whole, atol=1e-12)
            np.testing.assert_allclose(got("inverses", 5, 5), np.linalg.inv(a), atol=1e-12)
            np.testing.assert_allclose(got("solved", 5, 2, 100 * batch + 50), np.linalg.solve(a.T, b[:5]), atol=1e-12)
            np.testing.assert_allclose(got("fitted", 3, 2, 100 * batch + 50), np.linalg.lstsq(tall, b)[0], atol=1e-4)
        # A modified rotation takes (x, y) to (x', 0), and keeps the length under the weights.
        d1, _, x, flag, *entries = arrays["rotation"][[0, 1, 2, 4, 5, 6, 7, 8]]
        rotation = np.where(np.eye(2) != flag, [[1, 1], [-1, 1]], np.reshape(entries, (2, 2)).T)
        np.testing.assert_allclose([*rotation @ [3, 2], d1 * x * x], [x, 0, 4 * 9 + 0.5 * 4], atol=1e-12)


@BOTH
def test_every_kind_of_transform(to):
    def ramp(count, kind=float):
        return steps(count, 4, 8).view(kind)

    spread, gathered = ramp(400, complex), ramp(400, complex)
    rows, columns = np.mgrid[:3, :5]
    for batch in range(2):
        gathered[90 * batch + 3 * (7 * rows + columns)] = 15 * np.fft.ifft2(
            spread[40 * batch + 2 * (6 * rows + columns)]
        )
    expected = {
        "rows": np.fft.fft(ramp(90, complex).reshape(3, 15)),
        "back": 105 * np.fft.ifftn(ramp(210, complex).reshape(3, 5, 7)),
        "spectrum": np.fft.rfft2(ramp(54).reshape(6, 9)),
        "again": 54 * ramp(54),
        "gathered": gathered,
        "wide": np.fft.rfft(ramp(24).reshape(2, 12)[:, :11]),
    }
    for arrays, _ in results(pk.load(HERE / "transforms.cu"), to):
        for name, values in expected.items():
            np.testing.assert_allclose(arrays[name], values.ravel().view(float), atol=1e-4, err_msg=name)
        np.testing.assert_allclose(
            arrays["padded"].reshape(2, 12)[:, :10], 10 * ramp(24).reshape(2, 12)[:, :10], atol=1e-12
        )


@BOTH
def test_random_numbers(to):
    for arrays, _ in results(pk.load(HERE / "curand.cu"), to):
        # Random123's known answer for a key and a counter of zero.
        assert arrays["words"][:4].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
        assert len(set(arrays["words"])) == 256 and 0 < arrays["uniform"].min() < arrays["uniform"].max() <= 1
        moments = [overload(arrays[name]) for name in ("uniform", "normal") for overload in (np.mean, np.std)]
        np.testing.assert_allclose(moments, [0.5, 12**-0.5, 3, 2], rtol=0.03)
        counts = arrays["counts"].reshape(2, -1)
        np.testing.assert_allclose([counts.mean(1), counts.var(1)], [[2.5, 900]] * 2, rtol=0.05)


@TEMPLATES
def test_cub(to):
    x = steps(192).astype(int)
    before, falling = np.cumsum(x) - x, np.argsort(-x, kind="stable")
    of_block = [
        before,
        np.argsort(x, kind="stable"),
        x[:96].reshape(-1, 8).cumsum(1).ravel(),
        x[:96].reshape(3, 32).sum(1),
    ]
    of_device = [before, np.maximum.accumulate(x), x[falling], before[falling], [x.sum(), x.min()]]
    for arrays, _ in results(pk.load(HERE / "collectives.cu"), to):
        assert arrays["out"][:483].tolist() == np.concatenate(of_block).tolist()
        assert arrays["out"][576:580].tolist() == [x[:70].sum(), x.max(), x[5], x.sum()]
        assert arrays["whole"][:770].tolist() == np.concatenate(of_device).tolist()


@TEMPLATES
def test_cub_tiles(to):
    x = steps(192).astype(int)
    left, right = np.diff(x, prepend=100), -np.diff(x, append=0)
    heads = np.diff(np.trunc(right / 4), prepend=99) != 0
    expected = [
        x.reshape(3, 64).T.ravel(),
        left,
        right,
        heads,
        7 + x.sum() + x.cumsum(),
        x[np.argsort(x & 6, kind="stable")],
    ]
    for arrays, _ in results(pk.load(HERE / "tiles.cu"), to):
        assert arrays["out"].reshape(-1, 192).tolist() == np.array(expected).tolist()


@TEMPLATES
def test_cub_selections(to):
    x = steps(150).astype(int)
    odd, sums = np.flatnonzero(x % 2), [x[:11].sum(), x[11:44].sum(), x[44:99].sum()]
    rows = [odd, x[odd], range(4), range(4), [40, 40, 40, 30], sums, np.histogram(x[x < 8], 4, (-4, 8))[0]]
    for arrays, _ in results(pk.load(HERE / "selections.cu"), to):
        for got, want in zip(arrays["out"].reshape(-1, 150), rows, strict=True):
            assert got[: len(want)].tolist() == list(want)
        assert arrays["counts"].tolist() == [len(odd), len(odd), 4, 4]
        assert arrays["best"].view(np.int32).tolist() == [x.argmax(), x.max(), x[1:].argmin(), x[1:].min()]
        assert arrays["keys"][150:].tolist() == sorted(x, reverse=True)


@pytest.mark.slow
def test_segments_of_every_length_in_sycl(run):
    offsets = [0, 0, 1, 128, 257, 1000]
    program = pk.loads(
        """#include <cub/cub.cuh>
    int main() {
        cub::CachingDeviceAllocator allocator;
        const int given[] = {OFFSETS};
        int *in, *offsets, *out;
        void *room = nullptr;
        size_t bytes = 0;
        cudaMallocManaged(&in, 4000), cudaMallocManaged(&offsets, sizeof given), cudaMallocManaged(&out, 20);
        for (int i = 0; i < 1000; ++i) in[i] = i * i % 101, offsets[i % 6] = given[i % 6];
        cub::DeviceSegmentedReduce::Reduce(room, bytes, in, out, 5, offsets, offsets + 1, cub::Sum(), 7);
        if (allocator.DeviceAllocate(&room, bytes)) return 1;
        cub::DeviceSegmentedReduce::Reduce(room, bytes, in, out, 5, offsets, offsets + 1, cub::Sum(), 7);
        cudaDeviceSynchronize();
        for (int i = 0; i < 5; ++i) printf("%d ", out[i]);
    }""".replace("OFFSETS", str(offsets)[1:-1])
    )
    segments = np.split(np.arange(1000) ** 2 % 101, offsets[1:-1])
    assert run(program, "sycl").stdout.split() == [str(7 + segment.sum()) for segment in segments]


@TEMPLATES
def test_sums_are_as_wide_as_the_operation_makes_them(to):
    program = pk.loads("""#include <cub/cub.cuh>
    #include <thrust/transform_reduce.h>
    int main() {
        unsigned char *ones; float *halves; int *out; void *room; size_t bytes = 1 << 16;
        cudaMallocManaged(&ones, 1000), cudaMallocManaged(&halves, 400);
        cudaMallocManaged(&out, 8008), cudaMalloc(&room, bytes);
        for (int i = 0; i < 1000; ++i) ones[i] = 1, halves[i % 100] = 0.5f;
        cub::DeviceScan::ExclusiveSum(room, bytes, ones, out, 1000);
        cub::DeviceScan::InclusiveSum(room, bytes, ones, out + 1000, 1000);
        cub::DeviceReduce::Reduce(room, bytes, halves, out + 2000, 100, cub::Sum(), 0);
        cudaDeviceSynchronize();
        const thrust::identity<bool> truth;
        out[2001] = thrust::transform_reduce(thrust::device, out, out + 11, truth, 0, thrust::plus<int>());
    }""")
    for arrays, _ in results(program, to):
        assert arrays["out"].tolist() == [*range(1000), *range(1, 1001), 50, 10]


@TEMPLATES
def test_thrust(to):
    x = steps(301).astype(int)
    order, odd = np.argsort(-x, kind="stable"), x[x % 2 != 0]
    expected = {
        "order": order,
        "gathered": x[order],
        "before": np.cumsum(x) - x,
        "cubes": x**3,
        "scaled": 2 * x - order % 5,
        "where": np.pad(np.flatnonzero(x > 9), (0, sum(x <= 9))),
        "products": x * order / 3,
    }
    # The C++ standard gives minstd_rand's ten thousandth number.
    figures = len(odd), x.sum() - 4, x.argmax(), 2 * x.sum() + 1, 729, sum(x == 3), sum(x < 0), 399268537, x[7]
    for arrays, stdout in results(pk.load(HERE / "algorithms.cu"), to):
        for name, values in expected.items():
            np.testing.assert_allclose(arrays[name], values, rtol=1e-6, err_msg=name)
        assert arrays["firsts"][:17].tolist() == np.unique(-x, return_index=True)[1].tolist()
        assert arrays["kept"][: len(odd)].tolist() == odd.tolist() and stdout.split() == list(map(str, figures))


@TEMPLATES
@pytest.mark.slow
def test_thrusts_stencils_and_sets(to):
    x, marks = steps(23).astype(int), np.arange(23) % 3
    odd, marked = x % 2 == 1, marks == 1
    first, second = dict(zip([1, 3, 5, 7], x, strict=False)), dict(zip([3, 4, 7, 9, 11], marks, strict=False))

    def values(keys):
        return [(second | first)[key] for key in sorted(keys)]

    expected = {
        **dict.fromkeys(["remove_if", "remove_copy_if", "partition_by", "partition_copy"], x[~marked]),
        **dict.fromkeys(["replace_if", "replace_copy_if"], np.where(marked, 99, x)),
        "partition": np.sort(x[~odd]),
        "partition_point": [odd.sum()],
        "transform_if": np.where(odd, -x, x),
        "transform_by": np.where(marked, x * x, x),
        "transform_two": np.where(marked, x, x + marks),
        "gather_if": np.where(marks, x[marks], x),
        "unique_count": [1 + np.diff(x < 0).sum()],
        "union": values(first | second),
        "difference": values(first.keys() - second),
        "either": values(first.keys() ^ second),
        "both": values(first.keys() & second),
    }
    for _, stdout in results(pk.load(HERE / "stencils.cu"), to):
        printed = {name: list(map(int, rest)) for name, *rest in map(str.split, stdout.splitlines())}
        assert printed == {name: list(values) for name, values in expected.items()}


@TEMPLATES
@pytest.mark.slow
def test_thrust_in_kernels_and_templates(to):
    given = steps(45).astype(int).reshape(5, 9)
    rows, places = np.sort(given), np.argsort(-given, kind="stable") + np.arange(0, 45, 9)[:, None]
    facts = given.sum(1) + 100 * (given < 3).sum(1)
    inverse = np.vectorize(NormalDist().inv_cdf)
    # Park and Miller's generator, from 1.
    noise = 1 + 2 * inverse([(pow(48271, i + 1, 2**31 - 1) - 0.5) / (2**31 - 3) for i in range(45)])
    p = np.array([1e-30, *np.arange(1, 8) / 8])
    erfinv = np.array([1e-30 * np.pi**0.5 / 2, *inverse((1 + p[1:]) / 2) / 2**0.5])
    for arrays, stdout in results(pk.load(HERE / "thrust_in_templates.cu"), to):
        assert stdout.split() == [
            str(number) for number in (given.sum(), given.sum(), facts[1], rows[-1, -1], places[0, 0])
        ]
        assert [arrays[name].tolist() for name in ("places", "halves")] == [[*places.flat], [*(rows / 2).flat]]
        np.testing.assert_allclose(arrays["noise"], noise, atol=2e-6)
        np.testing.assert_allclose(arrays["wide"], np.r_[erfinv, -inverse(p) / 2**0.5, inverse(p)], rtol=1e-14)
        np.testing.assert_allclose(arrays["narrow"], np.r_[-erfinv, -inverse(p / 2) / 2**0.5, inverse(p)], rtol=1e-6)


@TEMPLATES
@pytest.mark.slow
def test_thrusts_tuples_and_long_sums(to):
    for arrays, stdout in results(pk.load(HERE / "tuples_and_complex.cu"), to):
        assert stdout.split() == ["4", "20000000", "48271"]
        assert (arrays["keys"][:4].tolist(), arrays["counts"][:4].tolist()) == ([1, 2, 5, 8], [2, 1, 3, 1])
        assert arrays["records"].tolist() == [(i, i / 2, -i, i / 4, i, 9) for i in range(7)]


@pytest.mark.imitated
@pytest.mark.slow
def test_long_scans_of_floats_do_not_stall():
    program = pk.loads("""#include <cub/cub.cuh>
        #include <thrust/device_vector.h>
        int main() {
            size_t count = (1 << 24) + 20000, bytes = 1 << 20;
            thrust::device_vector<float> ones(count, 1), sums(count), room(bytes / 4);
            thrust::inclusive_scan(ones.begin(), ones.end(), sums.begin());
            printf("%.0f ", float(sums.back()));
            cub::DeviceScan::InclusiveSum(room.data().get(), bytes, ones.data().get(), sums.data().get(), count);
            printf("%.0f", float(sums.back()));
        }""")
    printed = program.verify(to="hip", timed=False).stdout["cuda"]
    np.testing.assert_allclose([*map(float, printed.split())], [2**24 + 20000] * 2, rtol=1e-6)


@TEMPLATES
@pytest.mark.slow
def test_functors_work_as_device_code(to):
    i = np.arange(37)
    weighed = 3 * i + np.array([2, 30, 500])[i % 3] + np.array([0.5, 0.25])[i % 2] + np.bitwise_count(i)
    threes = weighed[:36].reshape(-1, 3)
    expected = {
        "weighed": weighed,
        "squares": i**2,
        "total": [3 * (i**2).sum()],
        "extremes": [-4, 32],
        "middles": np.median(threes, 1) + threes.sum(1) / 2,
        "replaced": 3 * np.where(weighed > 100, 0.5, i),
    }
    for arrays, stdout in results(pk.load(HERE / "functors.cu"), to):
        for name, values in expected.items():
            np.testing.assert_array_equal(arrays[name].ravel(), values, err_msg=name)
        assert stdout == f"{np.polyval(np.arange(1, 9), 2)} 36"


@BOTH
def test_a_seed_set_again_repeats_the_numbers(to):
    program = pk.loads("""#include <curand.h>
    int main() {
        float *first, *again;
        double *between;
        cudaMalloc(&first, 32), cudaMalloc(&again, 32), cudaMalloc(&between, 64);
        curandGenerator_t generator;
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
        curandSetPseudoRandomGeneratorSeed(generator, 12);
        curandGenerateUniform(generator, first, 8);
        curandGenerateUniformDouble(generator, between, 8);
        curandSetPseudoRandomGeneratorSeed(generator, 12);
        curandSetGeneratorOffset(generator, 0);
        curandGenerateUniform(generator, again, 8);
    }""")
    for arrays, _ in results(program, to):
        assert arrays["again"].tolist() == arrays["first"].tolist()


@TEMPLATES
def test_libcudacxx_becomes_the_standard_library(to):
    program, squares = pk.load(HERE / "cccl_functors.cu"), np.arange(-9, 28) ** 2
    assert not re.search("cuda(::|/)", program.translate(to).code)
    for arrays, stdout in results(program, to):
        assert arrays["found"].tolist() == [squares.max(), squares.sum()]
        np.testing.assert_array_equal(arrays["larger"], np.maximum(squares, 2 * squares[::-1]))
        assert stdout.split() == ["9.0", str(squares.sum()), str(squares[12:].min())]


@pytest.mark.imitated
def test_cub_alone_has_the_functors_of_libcudacxx():
    program = pk.loads("""#include <cub/cub.cuh>
    int main() {
        int *x, *least;
        cudaMallocManaged(&x, 12), cudaMallocManaged(&least, 4);
        x[0] = 5, x[1] = -2, x[2] = 3;
        void *room = nullptr;
        size_t bytes = 0;
        cub::DeviceReduce::Reduce(room, bytes, x, least, 3, cuda::minimum<>{}, 100);
        cudaMalloc(&room, bytes);
        cub::DeviceReduce::Reduce(room, bytes, x, least, 3, cuda::minimum<>{}, 100);
    }""")
    for arrays, _ in results(program, "hip"):
        assert arrays["least"].tolist() == [-2]


@BOTH
def test_a_function_may_have_an_overload_for_each_kind_of_state(to):
    program = pk.loads("""#include <curand_kernel.h>
    __device__ int kind(curandState *) { return 1; }
    __device__ int kind(curandStateMRG32k3a *) { return 2; }
    __device__ int kind(curandStatePhilox4_32_10_t *) { return 3; }
    template <class State> __global__ void tell(int *out) {
        State state;
        curand_init(1, 0, 0, &state);
        *out = kind(&state);
    }
    int main() {
        int *kinds;
        cudaMalloc(&kinds, 12);
        tell<curandState><<<1, 1>>>(kinds);
        tell<curandStateMRG32k3a><<<1, 1>>>(kinds + 1);
        tell<curandStatePhilox4_32_10_t><<<1, 1>>>(kinds + 2);
    }""")
    for arrays, _ in results(program, to):
        assert arrays["kinds"].tolist() == [1, 2, 3]


@BOTH
@pytest.mark.slow
def test_a_vector_is_made_from_a_list(to):
    program = pk.loads("""#include <list>
    #include <thrust/device_vector.h>
    int main() {
        const std::list<int> given{10, 20, 30, 40, 50};
        thrust::device_vector<int> all(given.begin(), given.end());
        thrust::device_vector<int> counted(thrust::make_counting_iterator(0), thrust::make_counting_iterator(3));
        printf("%zu %d %d", all.size(), int(all[4]), int(counted[2]));
    }""")
    assert [stdout for _, stdout in results(program, to)] == ["5 50 2"] * 2
