"""Barriers, pipelines and asynchronous copies.

A thread that waits for another must spin, which hangs within an AMD wavefront and is never promised to end in SYCL. So
where all of a block's threads do the same, a wait becomes the block's own barrier. The rest spin, with a warning.
"""

from collections.abc import Callable, Iterator

from porting_kit.source import libraries, statements, syntax
from porting_kit.source.tokens import END, Span, Token, arguments, closing_angle, split_commas
from porting_kit.translate import groups
from porting_kit.translate.rules import rule
from porting_kit.translate.standard import spellings
from porting_kit.translate.standard.spellings import Use
from porting_kit.translate.translation import Translation

_RISKS = {
    "hip": "A wavefront's lanes run in lockstep, so this hangs if a thread waits for another of its own wavefront "
    "that is in another branch. On AMD Instinct that is 64 threads.",
    "sycl": "SYCL does not promise that the awaited work-item gets to run, and on DPC++'s CPU device this hangs if it "
    "is of the same work-group. Use group barriers there.",
}
_SPINNING = frozenset({"latch", "std::latch", "counting_semaphore", "binary_semaphore"})
_OF_GROUPS = {"memcpy_async": "copy_by_group", "wait": "wait_for_group", "wait_prior": "wait_for_group"}
_BLOCK_SIZES = frozenset({"blockDim", "size", "num_threads"})


def rewrite_group_copies(translation: Translation) -> None:
    if "cooperative_groups/memcpy_async.h" not in translation.parsed.sources.all_system_headers:
        return
    for word, helper in _OF_GROUPS.items():
        for token in translation.spelled(word):
            if token.previous.text not in syntax.MEMBER_ACCESS and groups.is_of_groups(translation, token):
                why = rule("libcudacxx-helper", name=f"cooperative_groups::{word}", new=helper)
                translation.by(why).replace(
                    Span(syntax.qualified_start(token), token), translation.helpers.code(helper)
                )
                translation.note(token, "copies-at-once")


def waits_needing_the_item(translation: Translation) -> set[Token]:
    """Those that become SYCL's group barrier."""
    if not libraries.uses_libcudacxx(translation.parsed.sources):
        return set()
    return set(Plan(translation, spellings.find(translation).uses).block_waits)


class Plan:
    """One kind of barrier serves a whole program, since its functions may pass any barrier to any other."""

    def __init__(self, translation: Translation, uses: list[Use]) -> None:
        self._translation, self._uses = translation, uses
        calls = self._barrier_calls() if any(use.name == "barrier" for use in uses) else []
        self._is_whole_block = all(map(self._is_plain, calls)) and self._counts_the_block()
        self.block_waits = [call for call in calls if call.text.endswith("wait") and self._is_whole_block]
        made = [use for use in uses if use.name == "make_pipeline" and _given(use)]
        self._split = {use for use in made if len(_given(use)) > 2 or self._waits_apart(use)}
        # A type that is spelled out must suit every pipeline.
        if self._split and any(use.name == "pipeline" and _scope(use) == "thread_scope_block" for use in uses):
            self._split = set(made)
        if self._split:
            translation.helpers.features.add("split-pipelines")
        scopes = (_template_arguments(use)[:1] for use in uses if self._drops_scope(use))
        self._dropped = {token for scope in scopes for span in scope for token in span}

    def helper_for(self, use: Use) -> tuple[str, Span | None] | None:
        """For the names that a table cannot decide. Also what it drops of their template arguments."""
        translation, name = self._translation, use.span.last
        if name in self._dropped:
            return "", None
        if use.name in _SPINNING:
            self._note_spinning(name, f"a wait for `cuda::{use.name}`")
        if use.name == "pipeline_shared_state" and _scope(use) != "thread_scope_block":
            translation.note(name, "unsupported", name="A pipeline of this scope")
        if use.name == "make_pipeline":
            if use in self._split:
                self._note_spinning(name, "a wait for this pipeline")
            return "split_pipeline" if use in self._split else "block_pipeline" if _given(
                use
            ) else "thread_pipeline", None
        if not self._drops_scope(use):
            return None
        whole = Span(name.next, closing_angle(name.next))
        if use.name == "pipeline":
            of_block = "split_pipeline" if self._split else "block_pipeline"
            return of_block if _scope(use) == "thread_scope_block" else "thread_pipeline", whole
        if self._is_whole_block:
            translation.note(name, "block-barrier")
            return "block_barrier", whole
        self._note_spinning(name, "a wait at this barrier")
        return "counting_barrier", whole

    def rewrite_waits(self, item_at: Callable[[Token], str] | None) -> None:
        translation = self._translation
        for wait in self.block_waits if item_at else ():
            assert item_at
            group = f"{item_at(wait)}.get_group()" + ", " * bool(arguments(wait.next))
            translation.by(rule("barrier-item")).insert_after(wait.next, group)
        for member in self._members("wait", "load", "exchange"):
            is_atomic = spellings.class_of_owner(translation, member) in {"atomic", "atomic_ref"}
            if is_atomic and (member.text == "wait" or _is_in_idle_loop(member)):
                self._note_spinning(member, "this wait")

    def _note_spinning(self, token: Token, what: str) -> None:
        self._translation.note(token, "spinning-wait", name=what, risk=_RISKS[self._translation.dialect])

    def _drops_scope(self, use: Use) -> bool:
        """Any other scope, and a barrier's completion function, are refused."""
        form = use.name, _scope(use), len(_template_arguments(use))
        return form in {
            ("barrier", "thread_scope_block", 1),
            ("pipeline", "thread_scope_block", 1),
            ("pipeline", "thread_scope_thread", 1),
        }

    def _members(self, *words: str) -> Iterator[Token]:
        spelled = (token for word in words for token in self._translation.spelled(word))
        return (token for token in spelled if token.previous.text in syntax.MEMBER_ACCESS and token.next.text == "(")

    def _barrier_calls(self) -> list[Token]:
        """In a template, an object's class may not be known. A barrier's `wait` is then told by its token."""

        def is_of_barrier(member: Token) -> bool:
            if (known := spellings.class_of_owner(self._translation, member)) is not None:
                return known == "barrier"
            return member.text != "wait" or not {"move", "arrive"}.isdisjoint(_call(member).words)

        members = self._members("arrive", "wait", "arrive_and_wait", "arrive_and_drop", "wait_parity")
        return list(filter(is_of_barrier, members))

    def _is_plain(self, call: Token) -> bool:
        """Whether it is a wait, or one thread's arrival whose token is waited for."""
        if call.text.endswith("wait"):
            return not self._is_in_else(call)
        if call.text != "arrive" or arguments(call.next):
            return False
        before = syntax.postfix_start(call).previous
        if before.text == "=" and (function := self._translation.function_at(call)):
            later = (wait for wait in self._members("wait") if self._translation.function_at(wait) is function)
            return any(before.previous.text in _call(wait).words for wait in later)
        return before.text == "(" and before.previous.text in {"wait", "move"}

    def _is_in_else(self, token: Token) -> bool:
        """Threads that wait in different branches meet at an object, but not at the block's barrier."""
        function = self._translation.function_at(token)
        for statement in statements.read(function.body).walk() if function and not token.directive else ():
            is_branch = statement.kind == "if" and statement.opening.previous.text != "constexpr"
            others = statement.parts[1:] if is_branch else statement.parts * (statement.kind == "switch")
            if any(other.span.first.start <= token.start <= other.span.last.start for other in others):
                return True
        return False

    def _waits_apart(self, made: Use) -> bool:
        function = self._translation.function_at(made.span.last)
        waits = self._members("consumer_wait", "consumer_release")
        return any(self._is_in_else(wait) for wait in waits if self._translation.function_at(wait) is function)

    def _counts_the_block(self) -> bool:
        """Going by how the counts are spelled. In doubt SYCL takes them to, since it cannot rely on spinning."""
        tokens = self._translation.parsed.tokens
        blocks = [
            launch.configuration[1].words
            for launch in map(syntax.launch_at, tokens)
            if launch and launch.configuration[1:]
        ]
        for call in self._translation.spelled("init"):
            given = arguments(call.next) if call.next.text == "(" else []
            if len(given) == 2 and self._translation.is_builtin(call, ("system",)):
                words = given[1].words
                is_share = not {"/", "-", ">>", "warpSize"}.isdisjoint(words)
                is_block = not is_share and (words in blocks or not _BLOCK_SIZES.isdisjoint(words))
                if not is_block and (is_share or self._translation.dialect == "hip"):
                    return False
        return True


def _call(name: Token) -> Span:
    return Span(name.next, name.next.partner or END)


def _given(use: Use) -> list[Span]:
    return arguments(syntax.call_opening(use.span.last))


def _template_arguments(use: Use) -> list[Span]:
    opening = use.span.last.next
    closing = closing_angle(opening) if opening.text == "<" else END
    return split_commas(opening, closing) if closing else []


def _scope(use: Use) -> str:
    return next((given.last.text for given in _template_arguments(use)), "")


def _is_in_idle_loop(call: Token) -> bool:
    """In the condition of a `while` that does nothing else, or only sleeps."""
    opening = call.parent
    if not opening or not opening.partner or opening.previous.text != "while":
        return False
    words = statements.read(opening.partner.next).span.words
    return len(words) <= 2 or "__nanosleep" in words
