"""Each form of PTX, and each routine of cuSPARSE, cuSOLVER and cuBLASLt in each precision, has expected values.

Nothing is built here. tests/modern runs the same programs on the engine and in both ports.
"""

import re
from collections import defaultdict

import pytest

from porting_kit.ptx import instructions, syntax
from porting_kit.translate import tables
from tests.modern import matmul_calls, test_inline_ptx
from tests.modern.library_programs import TYPES
from tests.modern.solver_calls import SolverCalls
from tests.modern.sparse_calls import SparseCalls

# No thread's result depends on these, so one of a kind will do: cache hints, orders, scopes and state spaces.
_LEAVES_VALUES = re.compile(
    r"L[12](::\w+)?|c[agsv]|lu|nc|w[bt]|weak|volatile|mmio|relaxed|acquire|release|acq_rel|sc|cta|gpu|gl|sys"
    r"|global|shared(::cta)?|const|local|param|aligned|noComplete"
)
_NOT_IN_THE_MANUAL = {("tanh", "ftz")}
_ASM = re.compile(r'asm(?: volatile)?\(((?:\s*"[^"]*")+)\s*[:)]')


def statements():
    texts = [own.program(own.GROUPS[group]) for group, own in test_inline_ptx.GROUPS.items()]
    texts += [*test_inline_ptx.IN_ALL_DIALECTS.values(), test_inline_ptx.FROM_THE_ENGINE, test_inline_ptx.HANDED_OVER]
    for found in _ASM.finditer("\n".join(texts)):
        text = "".join(re.findall(r'"([^"]*)"', found[1])).replace("\\n", "\n").replace("%%", "%")
        yield from (own for own in syntax.parse(text).statements if isinstance(own, syntax.Statement))


@pytest.fixture(scope="module")
def tested_words():
    """By an instruction and the number of its form, the words that tests give it."""
    found = defaultdict(set)
    for statement in statements():
        beginnings = (".".join(statement.words[:count]) for count in range(len(statement.words), 0, -1))
        name = next(name for name in beginnings if name in instructions._forms())
        words = statement.words[name.count(".") + 1 :]
        types = tuple(filter(instructions._TYPE.fullmatch, words))
        fitting = (
            number
            for number, (modifiers, places, *_) in enumerate(instructions._forms()[name])
            if instructions._fits(modifiers, words)
            and instructions._operands(places.split(), statement.operands, types)
        )
        found[name, next(fitting)] |= set(words)
    return dict(found)


def forms():
    return {(name, number): form[0] for name, own in instructions._forms().items() for number, form in enumerate(own)}


def test_every_form_of_every_instruction(tested_words):
    assert [(key[0], form) for key, form in forms().items() if key not in tested_words] == []


def test_every_type_and_every_modifier_that_changes_a_value(tested_words):
    untested = {
        (key[0], word)
        for key, form in forms().items()
        for group in form.split()
        for word in instructions._expanded(group.strip("[]"))
        if word not in tested_words.get(key, ()) and not _LEAVES_VALUES.fullmatch(word)
    }
    assert untested == _NOT_IN_THE_MANUAL


def computing_routines(topic):
    """All but those that make, size, set or ask about something."""
    others = "Create|Destroy|[cC]reateDescr|destroyDescr|Set|Get|_bufferSize|_preprocess|_analysis|_zeroPivot"
    return {
        name
        for name, entry in tables.topic_entries(topic).items()
        if entry.get("status") and not re.search(others, name)
    }


@pytest.mark.parametrize(("topic", "calls"), [("sparse", SparseCalls), ("solver", SolverCalls)])
@pytest.mark.parametrize("letter", TYPES)
def test_every_routine_in_every_precision(topic, calls, letter):
    """A routine has a precision in its name, or takes any."""
    of_others = re.compile(rf"(cusparse|cusolverDn)[{''.join(set(TYPES) - {letter})}](csr|ge|po|or|un|sy|he)(?!2)")
    wanted = {name for name in computing_routines(topic) if not of_others.match(name)}
    assert len(wanted) > 8 and sorted(wanted - calls(letter).checked_functions()) == []


def test_the_matmul_in_every_type_and_with_every_epilogue():
    both = [matmul_calls.MatmulCalls(beyond_rocm_6) for beyond_rocm_6 in (False, True)]
    assert computing_routines("blaslt") == {"cublasLtMatmul"} <= both[0].checked_functions()
    text = both[0].text + both[1].text
    epilogues = {name for name in tables.topic_entries("blaslt") if name.startswith("CUBLASLT_EPILOGUE_")}
    assert set(re.findall(r"= (CUBLASLT_EPILOGUE_\w+);", text)) == epilogues
    # The types of the factors, the result and the sums, as in the manual's table of cublasLtMatmul.
    offered = {(kind,) * 3 for kind in ("16F", "32F", "64F")} | {("8I", "32I", "32I"), ("8I", "32F", "32F")}
    offered |= {(narrow, made, "32F") for narrow in ("16F", "16BF") for made in (narrow, "32F")}
    assert both[0].precisions | both[1].precisions == offered
