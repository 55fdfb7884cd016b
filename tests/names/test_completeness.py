"""Every name that docs/coverage.md lists is in a program whose result is held to an outside value."""

import ast
import re
from pathlib import Path

import pytest

from docs import coverage
from porting_kit.source.tokens import tokenize
from tests.libraries import routines
from tests.modern.matmul_calls import MatmulCalls
from tests.modern.solver_calls import SolverCalls
from tests.modern.sparse_calls import SparseCalls
from tests.names import constants, functions

TESTS = Path(__file__).parent.parent
FOLDERS = [
    TESTS / name for name in ("features", "libraries", "names", "cases", "amd/cases", "programs", "modern/libcudacxx")
]
SECTIONS = dict(section.split("\n", 1) for section in coverage.text().split("\n## ")[1:-1])
NAMESPACES = {"Thrust": "thrust|random|placeholders", "CUB": "cub", "Cooperative groups": "cg|cooperative_groups"}


def inline_programs(module):
    strings = (node.value for node in ast.walk(ast.parse(module.read_text())) if isinstance(node, ast.Constant))
    return [text for text in strings if isinstance(text, str) and re.search(r"__global__|int main\(", text)]


@pytest.fixture(scope="module")
def code():
    """With no comments, and with each string as one token."""
    texts = [path.read_text() for folder in FOLDERS for path in folder.glob("*.cu")]
    texts += [text for folder in FOLDERS for module in folder.glob("test_*.py") for text in inline_programs(module)]
    texts += [family.program() for family in [*routines.FAMILIES.values(), *functions.FAMILIES.values()]]
    texts += [functions.directed_program()]
    texts += [calls.text for calls in (SparseCalls("SDCZ"), SolverCalls("SDCZ"), MatmulCalls(False), MatmulCalls(True))]
    texts += [constants.printing(constants.FAMILY_OF), (TESTS / "features/simd_on_h100.txt").read_text()]
    return " ".join(token.text for text in texts for token in tokenize("", text) if not token.text.startswith('"'))


@pytest.mark.parametrize("title", SECTIONS)
def test_every_listed_name_is_used(title, code):
    prefix = f"(?:{NAMESPACES[title]}) :: " if title in NAMESPACES else ""
    used = set(re.findall(rf"\b{prefix}(?=(\w+))\w", code))
    listed = set(re.findall(r"`(\w+)`", SECTIONS[title]))
    assert listed and sorted(listed - used) == []
