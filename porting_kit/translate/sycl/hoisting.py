"""What must leave a kernel's body with a shared variable, since SYCL allocates local memory ahead of the body."""

from porting_kit.source import syntax
from porting_kit.source.parse import Function
from porting_kit.source.tokens import Span, Token
from porting_kit.translate.rules import Rule, Text, rule
from porting_kit.translate.sycl.memory import Declared
from porting_kit.translate.translation import Translation

_BRANCHING = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_OF_CONSTANTS = frozenset({"using", "const", "constexpr", "static", "enum"})


def hoisted(translation: Translation, kernel: Function, shared: Declared, allocation: Text) -> list[Text]:
    """The constants and aliases that the type of `shared` is made from, which are moved, and then its allocation."""
    statements = _definitions(translation, kernel, shared)
    texts = [(statement.first, _why_moved(statement)(translation.text_of(statement))) for statement in statements]
    for statement in statements:
        translation.by(_why_moved(statement)).remove(statement)
    lines: list[Text] = []
    opened: list[list[Span]] = []
    for first, text in filter(lambda pair: pair[1].text, [*texts, (shared.name, allocation)]):
        branches = _branches(translation, kernel, first)
        lines += [*_directives_between(translation, opened, branches), text]
        opened = branches
    return lines + _directives_between(translation, opened, [])


def _why_moved(statement: Span) -> Rule:
    return rule("hoisted-macro") if statement.first.directive else rule("hoisted-definition")


def _directives_between(translation: Translation, before: list[list[Span]], after: list[list[Span]]) -> list[Text]:
    passed = {head.first for branch in before for head in branch}
    kept = sum(branch[0].first in passed for branch in after)
    heads = (head for branch in after for head in branch if head.first not in passed)
    lines = [*["#endif"] * (len(before) - kept), *map(translation.text_of, heads)]
    return list(map(rule("hoisted-branch"), lines))


def _definitions(translation: Translation, kernel: Function, shared: Declared) -> list[Span]:
    found: dict[Token, Span] = {}
    for token in (pending := shared.type_tokens):
        for macro in translation.macros_by_name.get(token.text, ()):
            # A macro that the body defines does not exist yet above it, so its definition moves up too.
            if macro.name.directive and macro.body and translation.function_at(macro.name) is kernel:
                found.setdefault(macro.name.directive, Span(macro.name.directive, macro.body[-1]))
                pending += [token for token in macro.body if token not in pending]
        for name in _declarations(translation, kernel, token):
            if name.file == kernel.body.file and kernel.body.start < name.start < shared.name.start:
                while name.parent and not _opens_a_block(name.parent):
                    name = name.parent
                statement = syntax.statement_around(name)
                if found.setdefault(statement.first, statement) is statement:
                    pending += statement
    return sorted(found.values(), key=lambda span: span.first.start)


def _declarations(translation: Translation, kernel: Function, use: Token) -> list[Token]:
    """The compiler knows nothing of an inactive branch, so there a declaration is told by its look."""
    meanings = translation.parsed.meanings
    known = [meanings[use].declaration] if use in meanings else []
    if use.kind != "name":
        return known
    return known + [
        token
        for token in translation.spelled_for(kernel, use.text)
        if not token.directive
        and token.start < use.start
        and (use not in meanings or token not in meanings)
        and _names_a_constant(token)
        and (_branches(translation, kernel, token) or _branches(translation, kernel, use))
    ]


def _names_a_constant(name: Token) -> bool:
    first = syntax.statement_start(name).text
    return name.next.text == ";" if first == "typedef" else name.next.text == "=" and first in _OF_CONSTANTS


def _opens_a_block(bracket: Token) -> bool:
    before = {bracket.previous.text, bracket.previous.previous.text}
    return bracket.text == "{" and before.isdisjoint({"enum", "struct", "union"})


def _branches(translation: Translation, kernel: Function, token: Token) -> list[list[Span]]:
    """For each #if of the body that `token` is under, the directives that lead into its branch."""
    keywords = (token for word in _BRANCHING for token in translation.spelled_for(kernel, word))
    passed = (
        keyword
        for keyword in keywords
        if keyword.file == token.file and kernel.body.start < keyword.start < token.start
    )
    branches: list[list[Span]] = []
    for keyword in sorted(
        (token for token in passed if token.previous is token.directive), key=lambda token: token.start
    ):
        head = Span(keyword.previous, syntax.last_of_directive(keyword))
        if keyword.text.startswith("if"):
            branches.append([head])
        elif branches and keyword.text == "endif":
            branches.pop()
        elif branches:
            branches[-1].append(head)
    return [branch for branch in branches if all(_holds_above(translation, kernel, head) for head in branch)]


def _holds_above(translation: Translation, kernel: Function, head: Span) -> bool:
    """Ahead of the body is host code, which has no architecture, nor the macros that the body defines."""
    macros = (macro for word in head.words for macro in translation.macros_by_name.get(word, ()))
    return "__CUDA_ARCH__" not in head.words and all(
        translation.function_at(macro.name) is not kernel for macro in macros
    )
