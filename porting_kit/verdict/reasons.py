"""Every reason for a verdict: its code, the verdict that it gives, and its sentence.

Logic reads codes and fields. A sentence is made last, for people.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from porting_kit.verdict.levels import Verdict, rank

# How a sentence names the two sides, unless they are something else than an original and its port.
_SIDES = {"port": "the port", "original_has": "the original has"}
_VERIFY_AGAIN = "since the original was in doubt. Verify again"


class Code(Enum):
    """One with no verdict takes that of its `cause`, or else is only a part of another's sentence.

    `options` is a further sentence, for a reader who can verify again with other options.
    """

    verdict: Verdict | None
    template: str
    options: str

    def __new__(cls, verdict: Verdict | None, template: str, options: str = "") -> "Code":
        code = object.__new__(cls)
        code._value_, code.verdict, code.template, code.options = len(cls.__members__), verdict, template, options
        return code

    def __call__(self, **fields: object) -> "Reason":
        return Reason(self, fields)

    @property
    def id(self) -> str:
        """As a report spells it."""
        return self.name.lower().replace("_", "-")

    # What a run did that a sound program does not, or why its record is not whole.
    RUNTIME_FAULT = None, "{fault}"
    CRASH = None, "{ending}"
    TIME_LIMIT = None, "{ending}"
    MEMORY_LIMIT = None, "{ending}"
    OUTPUT_LIMIT = None, "{ending}"
    EXIT_STATUS = None, "exited with status {status}{last_words}"
    READ_ALL_INPUT = None, "{cause}. It read standard input to its end"
    BUFFER_OVERRUN = None, "wrote past the end of {buffer}"
    OUT_OF_DEVICE_MEMORY = None, "ran out of device memory, which is half of PORTING_KIT_MEMORY_MB"
    INCOMPLETE_RECORD = None, "could not be recorded in full: {gap}"
    NO_EXIT_HANDLERS = None, "ended without running its exit handlers, so its memory was not recorded"

    # Why the original's runs disagree, and where to look.
    UNINITIALISED_MEMORY = (
        None,
        "changes with what fresh memory holds, so it depends on uninitialised memory or a read out of bounds",
    )
    ORDER_OF_ATOMICS = (
        None,
        "changes by more than 0.1% with the order of threads, from a race or from float atomics that cancel",
    )
    RACE = None, "changes with the order in which threads or streams run"
    TRY_CHECK = None, "`check` finds the place"
    TRY_LIBRARY_CALLS = None, "Look at the sizes in its library calls, and at a beta other than 0"
    CHECKER_FINDS = None, "{file}:{line}: {kind}: {message}"
    CHECKER_FINDS_NOTHING = None, "The checker finds nothing in its kernels, so look at its streams and its host code"
    LIBRARY_CALL_REFUSED = None, "Note that {refusals}"

    # The original cannot vouch for any port.
    ORIGINAL_DOES_NOT_BUILD = "inconclusive", "the original does not build:\n{log}"
    ORIGINAL_NOT_RUNNABLE = "inconclusive", "{port} builds, but {why}"
    ORIGINAL_FAILS = "inconclusive", "the original {cause}"
    ORIGINAL_FAILS_WHEN_VARIED = (
        "inconclusive",
        "the original {cause} when run again with other contents of fresh memory or another order of threads",
    )
    NO_LAUNCH = "inconclusive", "the original launched none of its kernels{last_words}. Does it need arguments?"
    ALLOCATIONS_VARY = "inconclusive", "the memory that the original allocates {cause}"
    BUFFER_VARIES = (
        "inconclusive",
        "in the original, {buffer} {cause}. {advice}. Or ignore {buffer} if it is not a result",
    )
    BUFFER_VARIES_WITH_CLOCK = (
        "inconclusive",
        "in the original, {buffer} changes from run to run, and a kernel reads the clock. If that is for a seed, "
        "pass one in from the host. Or ignore {buffer} if it is not a result",
    )
    OUTPUT_VARIES_WITH_CLOCK = (
        "inconclusive",
        "what the original's kernels print changes with their clock, and is not a count of cycles. If that is for a "
        "seed, pass one in from the host. Or ignore stdout",
    )
    RUN_VARIES_WITH_CLOCK = (
        "inconclusive",
        "a kernel reads the clock, and under another clock the original fails or allocates other memory",
    )
    DEPENDS_ON_TIMING = (
        "inconclusive",
        "{cause}, but a kernel reads the clock, and the original's own results change with how soon its launches start",
    )
    OTHER_TIMES = (
        "inconclusive",
        "the original's kernels write times to {buffer}, and {count} of the port's are not made of the clock's "
        "readings in the same way",
        "Ignore {buffer} if that is meant",
    )
    OUTPUT_VARIES = "inconclusive", "line {line} of the original's {stream} {cause}. Fix that, or ignore {stream}"
    FILE_VARIES = "inconclusive", "the file {file} varies among the original's own runs. Ignore it to go on"
    ALL_NAN = "inconclusive", "in the original, {buffer} is NaN throughout, which any wrong port could match"
    NOTHING_TO_COMPARE = (
        "inconclusive",
        "there is nothing to compare: the original writes no device memory and prints nothing",
    )

    # The port has no runs.
    UNREADABLE_PORT = "inconclusive", "{message}"
    PORT_DOES_NOT_BUILD = "inconclusive", "{port} does not build:\n{log}"
    TOOLCHAIN_FAILED = "inconclusive", "{message}"
    NOT_COMPILED_FOR_ARCHITECTURE = "inconclusive", "{port} was not compiled for {architecture}: {message}"
    REFUSED_FOR_ARCHITECTURE = "inconclusive", "the vendor's compiler refuses {port} for {architecture}:\n{log}"
    PORT_NOT_RUN = "inconclusive", f"{{port}} was not run, {_VERIFY_AGAIN}"

    # How the port's run ended. A slower or larger port may still be right.
    PORT_FAILS = "different", "{port} {cause}"
    PORT_UNPROVEN = "inconclusive", "{port} {cause}"
    PORT_LAUNCHES_NOTHING = "inconclusive", "{port} launches no kernel, so no device code gave its results"

    # One buffer, file or stream of text.
    SAME_BITS = "identical", ""
    WITHIN_TOLERANCE = "close", ""
    WRONG_VALUES = "different", "{place} {found} ({wrong} of {values} values differ)"
    NO_PARTNER = (
        "inconclusive",
        "{buffer} has no partner in {port}",
        "Name one with --pair {buffer}=NAME, or give --ignore {buffer}",
    )
    SCRATCH_NOT_NEEDED = "identical", "scratch memory, which {port} does without"
    SIZED_BY_DEVICE = "identical", "scratch memory that the device's properties size, which is not compared"
    OTHER_SIZE = (
        "inconclusive",
        "{buffer} has {size} bytes where {original_has} {expected}, and other contents",
        "If it holds partial results, give --ignore {buffer}",
    )
    OTHER_LAYOUT = (
        "inconclusive",
        "{cause}, but {port} gives its kernels {input} in another order, so its results may have another layout too",
        "Give --ignore for the buffers that it lays out otherwise, to judge by what is printed",
    )
    GUESSED_PARTNER = (
        "inconclusive",
        "{cause}, but only its size says that {partner} is its partner",
        "Name one with --pair {buffer}=NAME",
    )
    ONLY_SCRATCH_DIFFERS = (
        "inconclusive",
        "{cause}, though all that the host gets agrees",
        "If {port} uses it otherwise, give --ignore {buffer}",
    )
    RESULT_COPIED_IN = "inconclusive", "{port} copies {buffer} in from the host, where the original computes it"
    WRITES_BEYOND = "different", "{port} writes {count} values of {buffer} that the original leaves alone"
    COPY_LANDS_ELSEWHERE = (
        "different",
        "the copy of {buffer} from byte {offset} lands {shift:+} bytes from its place on the host",
    )
    MAY_BE_STAGED = "inconclusive", "{cause}, unless the host moves it on from there"
    OTHER_KERNELS = "inconclusive", "{cause}. {port} has other kernels, so that may not be a result"
    OTHER_MESSAGES = "inconclusive", "{cause}", "If that is not a result, give --ignore stderr"
    DEPENDS_ON_DEVICE = (
        "inconclusive",
        "{cause}, but it depends on the device's properties",
        "Use one device for both, or ignore it",
    )
    MISSING_WAIT = (
        "different",
        "the host uses {buffer} before it has waited for work that changes it, and the original does not",
    )
    READ_IN_PLACE = "inconclusive", "the host reads {buffer} in place, which is not recorded", "Copy it, or --ignore it"
    READ_THROUGH_ACCESSORS = (
        "inconclusive",
        "the original's copies of {buffer} to the host cannot be matched with those that SYCL makes of its buffer",
    )
    MISSING_HOST_COPY = (
        "different",
        "{port} copies {missing} bytes fewer of {buffer} to the host than the original does",
    )
    EXTRA_HOST_COPY = (
        "inconclusive",
        "{port} copies more of {buffer} to the host than the original does, and that has no partner",
    )
    EXTRA_BUFFER = "inconclusive", "{port} copies {buffer} to the host, which has no partner in the original"
    MISPAIRED_LISTS = "different", "{one} and {other} hold the right items, but not paired as in the original"
    WRONG_LINE = "different", "line {line} of {title} is {actual} where {original_has} {expected}"
    NEGATIVE_TIME = "inconclusive", "{cause}. The size of a time is not compared, but this one is negative"
    MISSING_FILE = "different", "{port} leaves the file {file} alone, and the original does not"
    EXTRA_FILE = "inconclusive", "{port} changes the file {file}, and the original does not"
    OTHER_FILE_SIZE = "different", "the file {file} has {size} bytes, and the original's {expected}"
    WRONG_FILE_BYTE = "different", "the file {file} differs from the original's at byte {offset}"
    FILE_MAY_BE_ROUNDED = "inconclusive", "{cause}, which may be from rounding", "Ignore it to go by the buffers"

    # Parts of those, and notes on how a buffer was compared.
    ELEMENT = None, "{element}"
    ELEMENT_AFTER_WAIT = None, "{element} after the {ordinal} wait"
    ELEMENT_IN_FIRST_COPY = None, "{element} as copied to the host"
    ELEMENT_IN_LATER_COPY = None, "{element} in the {ordinal} device-to-host copy"
    OTHER_VALUE = None, "is {actual!s} where {original_has} {expected!s}"
    NEVER_WRITTEN = None, "was never written where {original_has} {expected!s}"
    OTHER_POINTER = None, "points elsewhere than in the original"
    ITEMS_MOVE_FURTHER = (
        "inconclusive",
        "{buffer} holds the same items as the original's, but some lie further off than in any of the original's runs",
        "If it is one list, that is not a fault: ignore {buffer}",
    )
    MULTISET = None, "compared as a multiset, since atomics fill it in any order"
    WITHIN_NOISE = (
        None,
        "the original's rounding noise accounts for {count} of the values, and leaves them {digits:g} digits",
    )
    UNORDERED_VALUES = None, "{count} values are set aside, since the order of atomics decides them"
    UNORDERED_IN = None, "{count} values of {buffer} are set aside, since the order of atomics decides them"
    TIMES_IN = None, "{count} values of {buffer} are times, of which the size is not compared"
    UNWRITTEN_VALUES = None, "{count} values that the original never writes do not count"

    # All of a run, and several runs together.
    ALL_IDENTICAL = "identical", "{outputs_agree} bit for bit"
    ALL_CLOSE = "close", "{outputs_agree} within tolerance"
    LARGEST_ERROR = None, "the largest error is {error:.3g}, in {buffer}"
    ONE_WIDTH_ONLY = None, "with {lanes} lanes only, {cause}"
    ONE_SUB_GROUP_SIZE_ONLY = None, "with sub-groups of {lanes} only, {cause}"
    ONLY_WHEN_PUT_OFF = (
        None,
        "{cause}, unless its commands run in the order of submission. A wait or a dependency may be missing",
    )
    ONLY_WITH_RIVALS = None, "when blocks meet at their atomics, {cause}", "An update may need to be retried"
    DISCARDED = None, "{cause}. An accessor with no_init discards what its range held"
    ONLY_ON_THE_ENGINE = "inconclusive", "{port} is right on DPC++'s CPU device, but on the CPU engine {cause}"
    SOME_ARCHITECTURES_ONLY = None, "on {architectures} only, {cause}"
    INTERMITTENT = None, "{cause}. It is right in some runs", "Look for a race, a missing wait or uninitialised memory"

    # What the original's rounding noise leaves open.
    LARGE_ROUNDING = (
        "inconclusive",
        "{count} of {values} values of {buffer} are far from the original's, but rounding alone moves those as far: "
        "it leaves them {digits:g} significant digits",
    )
    AMONG_UNSTABLE = "inconclusive", "{cause}, but rounding or the order of atomics alone changes {count} others"
    LINE_WITHIN_NOISE = "inconclusive", "{cause}, but rounding alone moves that as far"
    ROUNDING_STEERS = "inconclusive", "{cause}, but rounding alone changes what the original launches and copies"
    NOISE_UNKNOWN = "inconclusive", "{cause}. The original's rounding noise could not be measured", "Give atol"

    # What the checker and the probes found.
    PORT_HAS_FAULT = "different", "{port} has a fault that the original does not: {finding}"
    RELIES_ON_LOCKSTEP = (
        "inconclusive",
        "{port} counts on a wavefront moving in step, and the original does not: {finding}",
    )
    WEAKER_MEMORY_ORDER = (
        "inconclusive",
        "{port} lacks a seq_cst order that the original has, and no run here can show whether it is needed: {finding}",
    )
    ACQUIRE_MAY_BE_DROPPED = (
        "inconclusive",
        "{port} reads without an acquire in more places than the original does, such as: {finding}",
    )
    FAILS_UNDER_CHECKER = "inconclusive", "{port} gave the right results, but under the checker it {cause}"
    FAULT_MAY_BE_INHERITED = "inconclusive", "{port} has a fault, which may be the original's too: {finding}"
    INHERITED_FAULT = None, "but both have a fault: {finding}"
    FAILS_PROBE = (
        None,
        "with {probe}, {cause}",
        "Rerun that with `{rerun}`. If {port} may rely on its input's form, give `--probes off`",
    )
    PROBE_IN_DOUBT = "inconclusive", "{cause}, but {why}"
    OWN_FLOAT_ARGUMENT = None, "{port} passes its kernels a number that its host may work out from the first data"
    TIES_MAY_BE_FREE = None, "a port may be free to treat a tie or a zero otherwise"
    NAN_MAY_NOT_OCCUR = (
        None,
        "that matters only if the input can hold one. fmax and fmin skip a NaN, and a comparison may not",
    )
    NOT_ALL_TRIED = "inconclusive", "{gap}. On what did run, {cause}"
    PORTS_LINE_UNRUN = None, "{file}:{line} departs from the translation, and {what}"
    ORIGINALS_LINE_UNRUN = None, "{file}:{line} {what}, and {port} departs from its translation"
    ARCHITECTURE_UNTRIED = (
        None,
        "{file}:{line}: the code for {macro} was not tried",
        "Name that architecture with --arch",
    )
    DIVERGENCE_UNCHECKED = None, "{file}:{line}: only some work-items may reach this, and the checker could not run"
    STRIDES_UNTRIED = (
        None,
        "{port} has fewer checks of strides than the translation. Pass tensors that are not contiguous",
    )
    WRONG_MASK = None, "a warp function's mask does not name just the lanes that call it, which may hang a GPU"
    GUARD_DROPPED = None, "{port} has no device guard, as the original has, and only one device was tried"
    EDITS_UNCHECKED = (
        None,
        "{port} departs from the translation, and the checker passed its {limit} limit. Verify at a smaller size",
    )
    EDITS_UNCHECKABLE = None, "{port} departs from the translation, and could not be checked for races: {why}"
    CHECK_DROPPED = None, "{port} lacks or changes one of the translation's checks, which only a bad call shows"
    MAY_LOSE_UPDATE = (
        None,
        "{file}:{line}: this {name} is new and is not retried, so it may lose an update when threads meet on a GPU",
    )
    OTHER_ELEMENTS = None, "{port} takes {buffer} as another type, so it may lay that out otherwise"
    HEADER_MISSING = None, "{port} uses {name}, for which PyTorch's own headers need #include <{header}>"
    LAYOUT_UNKNOWN = (
        None,
        "{file}:{line} may depend on which lane holds which element of a wmma tile, and the kit infers that",
        "Compare with a run on an NVIDIA GPU, using --against",
    )
    HOST_THREADS_UNTRIED = (
        None,
        "{file}:{line}: {port} changes what OpenMP's threads do, whose races would not show",
    )
    HAND_OVERS_UNTRIED = (
        None,
        "the original has fences, and a kernel is too large for the checker to see that {port} keeps them",
        "Use --check, or a smaller input",
    )
    HOST_TASK_HIDES_RACES = (
        None,
        "a host_task has accessors or an interop_handle, after which the checker cannot find races on USM",
        "Submit everything to one in-order queue, or use only buffers, or only USM in the host_task",
    )
    JACOBI_LIMIT = None, "{port} drops or changes {name}, whose value the CPU engine ignores"
    FLAG_LEFT_OUT = None, "{port}'s build has {flag}, which the original's lacks, and the kit builds without it"
    DTYPE_DROPPED = None, "{port} lacks the translation's {name}, so it may not take every dtype that the original does"
    LESS_STABLE = (
        None,
        "{file}:{line}: {name} may reorder equal items on a GPU, where the original's algorithm is stable",
    )
    UNSAFE_ATOMIC = None, "{file}:{line}: {name} may have no effect on pinned or managed memory on gfx90a"
    OTHER_ROUNDING = (
        None,
        "{file}:{line} rounds in a set direction, {port} departs from its translation, and the results differ",
    )
    SUB_GROUP_SIZE_UNTRIED = None, "sub-groups of 64 could not be tried: {why}"
    VENDOR_UNTRIED = None, "{file}:{line}: the code for {macro} was not tried, which takes such a GPU"

    # What a pass rests on.
    HAND_OVERS_SAMPLED = None, "Fences: checked only between some blocks"
    INPUTS_TRIED = None, "Inputs: its own, {inputs}"
    NO_OTHER_INPUT = None, "Inputs: only its own, since no other data could be tried"
    SIZES_TRIED = None, "Sizes: its own; {sizes}"
    NO_OTHER_SIZE = None, "Sizes: only its own, since no other could be tried"
    NOT_PROBED = None, "{what}: only its own, by choice"
    HIP_ORIGINAL = None, "Original: as it runs on {architecture}"
    TENSORS_STAND_IN = None, "PyTorch: the kit's own tensors stood in for it, in the original and the port"
    ONE_CALL = None, "Arguments: these dtypes and strides, on one device, with {stream} as the current stream"
    RANKS_TRIED = None, "MPI: {count} ranks, and no other number"
    CHECKED_WHOLLY = None, "Checker: every block"
    CHECKED_IN_PART = None, "Checker: {watched:,} of {blocks:,} blocks, edges first, in {launches}"
    NOTHING_TO_CHECK = None, "Checker: only libraries' kernels ran, which it does not watch"
    NOT_CHECKED = None, "Checker: not run to the end, so races, bounds and coverage are unchecked: {why}"
    ON_THE_ENGINE = None, "on the CPU engine it {cause}"
    SUB_GROUP_SIZES_TRIED = None, "Sub-groups: of {sizes}"
    LINES_RUN = None, "Device lines: {ran} of {lines} ran"
    LINES_PARTLY_RUN = None, "{count} of those in part"
    ARCHITECTURES_TRIED = None, "Architectures: {architectures}"

    # What the runs cannot show.
    SMALLER_STACK = (
        "inconclusive",
        "{cause}; but its kernels recurse with a stack of {actual:,} bytes, where the original asks for {expected:,}. "
        "Call hipDeviceSetLimit(hipLimitStackSize, {expected})",
    )
    OTHER_RANDOM_NUMBERS = (
        "inconclusive",
        "{cause}; but the two had other random numbers, and equal distributions would prove nothing: {why}",
    )
    OTHER_DRAW = None, "draw {number} is of {expected} in the original, and of {actual} in {port}"
    TOO_MANY_DRAWS = None, "the original draws too many to replay. --device cpu gives both one stream"
    OWN_GENERATOR = None, "{port}'s kernels have a generator of their own"
    DRAWS_IN_KERNELS = None, "what kernels draw cannot be replayed. --device cpu gives both one stream"
    REPLAYED_RANDOM_NUMBERS = None, "{cause} (given the original's random numbers, by replay)"
    OTHER_FREE_CHOICES = (
        "inconclusive",
        "{cause}; but a solver is free to choose signs, a basis or among equal pivots, and {port} calls none whose "
        "choice the kit can match to the original's",
    )
    LIBRARY_BUFFER_UNSEEN = (
        "inconclusive",
        "{cause}; but on a CPU oneMKL writes the host's copy of a sycl::buffer, which is not recorded",
        "Give it USM, or --ignore that buffer to judge by what is printed",
    )
    SAME_FREE_CHOICES = None, "Solvers: signs, bases and tied pivots were chosen by one rule on both sides"
    NEEDS_NEWER_ROCM = (
        "inconclusive",
        "{port} asks hipBLASLt for a row-major matrix, sums in half precision or factors on the device, which "
        "ROCm 6 does not provide. As it ran here, {cause}",
    )
    STAND_INS = None, "{cause} ({stand_ins})"
    LIBRARY_STAND_IN = None, "{stand_in} stood in for {library}"
    IMITATED_HEADERS = None, "built with the kit's imitation of AMD's headers, which may differ, since {why}"

    # The original, held against a function of the user's.
    ORACLE_NOT_CALLED = "inconclusive", f"the function was not called, {_VERIFY_AGAIN}"
    NO_ARRAY = "inconclusive", "there is no array to compare"
    ORACLE_IDENTICAL = "identical", "the original agrees with the function bit for bit"
    ORACLE_CLOSE = "close", "the original agrees with the function within tolerance"
    BY_ORACLE = None, "by the function, {cause}"
    OTHER_SHAPE = "different", "{buffer} has the shape {actual}, and in the original {expected}"
    UNREPRESENTABLE = (
        "different",
        "{element} is {actual}, which {type} cannot hold, where the original has {expected!s} "
        "({wrong} of {values} values differ)",
    )
    LOSSY_STORE = "inconclusive", "{buffer} is assigned {store}. If that cast is meant, write it with astype"
    ORACLE_ROUNDED = "close", "the function's answer is rounded to this type first"


@dataclass(frozen=True)
class Reason:
    """A field may be another reason, or a tuple of them. `notes` follow the sentence and change no verdict."""

    code: Code
    fields: Mapping[str, object]
    notes: tuple["Reason", ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.code.verdict:
            return self.code.verdict
        cause = self.fields["cause"]
        assert isinstance(cause, Reason)
        return cause.verdict

    @property
    def codes(self) -> list[Code]:
        """Its own, and then those within it."""
        return [reason.code for reason in self._all()]

    def find(self, code: Code) -> "Reason | None":
        return next((reason for reason in self._all() if reason.code is code), None)

    def noting(self, *notes: "Reason") -> "Reason":
        return replace(self, notes=(*self.notes, *notes))

    def worded(self, with_options: bool = True, **sides: str) -> str:
        def word(field: object) -> object:
            parts = [part.worded(with_options, **sides) for part in _reasons_in(field)]
            return ", ".join(parts) if parts else field

        fields = {name: word(field) for name, field in self.fields.items()}
        template = ". ".join(filter(None, [self.code.template, self.code.options * with_options]))
        sentence = template.format_map(_SIDES | sides | fields)
        return "; ".join(filter(None, [sentence, *(note.worded(with_options, **sides) for note in self.notes)]))

    def __str__(self) -> str:
        return self.worded()

    def _all(self) -> Iterator["Reason"]:
        yield self
        for field in (*self.fields.values(), self.notes):
            for part in _reasons_in(field):
                yield from part._all()


def gravest(reasons: Iterable[Reason]) -> Reason:
    """The first of those with the worst verdict."""
    return max(reasons, key=lambda reason: rank(reason.verdict), default=Code.SAME_BITS())


def _reasons_in(field: object) -> list[Reason]:
    return [part for part in (field if isinstance(field, tuple) else (field,)) if isinstance(part, Reason)]
