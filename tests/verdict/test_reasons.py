import ast
import re
import string
from pathlib import Path

import porting_kit
from porting_kit.compare.tolerance import Tolerance
from porting_kit.recording.journal import Observation
from porting_kit.verdict.evidence import OracleEvidence, PortEvidence
from porting_kit.verdict.judge import judge
from porting_kit.verdict.reasons import Code
from tests.verdict.records import INTEGERS, reference, run

SOURCE = Path(porting_kit.__file__).parent


def calls():
    """Each `Code.NAME(...)` in the source, with its keywords."""
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Call(ast.Attribute(ast.Name("Code"), name), [], keywords):
                    yield Code[name], {keyword.arg for keyword in keywords}
                case ast.Call(ast.Attribute(_, "qualified"), [ast.Attribute(ast.Name("Code"), name)], keywords):
                    yield Code[name], {"cause", *(keyword.arg for keyword in keywords)}


def test_each_reason_is_given_the_fields_of_its_sentence():
    found = list(calls())
    assert len(found) > 60
    for code, given in found:
        fields = {name for _, name, _, _ in string.Formatter().parse(code.template + code.options) if name}
        assert given == fields - {"port", "original_has"}, code


def test_the_recorder_observes_nothing_that_has_no_name():
    native = "".join(path.read_text() for path in SOURCE.rglob("*") if path.suffix in {".cpp", ".h"})
    assert {*re.findall(r'\bobserve\("(.*?)"', native), "trap"} == set(Observation)


def test_a_users_braces_stay_text_and_the_sides_can_be_renamed():
    reason = Code.PORT_FAILS(cause=Code.RUNTIME_FAULT(fault="printed {port}, like the port"))
    assert reason.worded(port="it") == "it printed {port}, like the port"


def test_what_was_not_run_is_no_pass():
    original = reference(run(INTEGERS))
    for evidence, code in [
        (PortEvidence(()), Code.PORT_NOT_RUN),
        (OracleEvidence(None), Code.ORACLE_NOT_CALLED),
        (OracleEvidence({}), Code.NO_ARRAY),
        (Code.PORT_DOES_NOT_BUILD(log="oops"), Code.PORT_DOES_NOT_BUILD),
    ]:
        judgement, _ = judge(original, evidence, Tolerance())
        assert (judgement.verdict, judgement.reason.code) == ("inconclusive", code)
