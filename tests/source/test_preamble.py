"""Which headers are read ahead of a file. None is, once the file has said anything that could change it."""

import pytest

from porting_kit.source import preamble
from porting_kit.source.files import SourceFile, Sources


@pytest.mark.parametrize(
    ("header", "ahead"),
    [
        ("#pragma once\n#include <vector>\n", ["map", "vector", "set"]),
        ('#ifndef OWN_H\n#define OWN_H\n#include "own.h"\n#include <vector>\n#endif\n', ["map", "vector", "set"]),
        ("#pragma once\n#include <vector>\nstruct Own;\n#include <array>\n", ["map", "vector"]),
        ("#pragma once\n#define _GLIBCXX_DEBUG\n#include <vector>\n", ["map"]),
        ("#ifndef NDEBUG\n#define NDEBUG\n#include <vector>\n#endif\n", ["map"]),
        ("#ifndef _SCHED_H\n#define _SCHED_H\n#include <thread>\n#endif\n", ["map"]),
        ("#ifdef FAST\n#include <vector>\n#endif\n", ["map"]),
    ],
)
def test_the_programs_own_headers_are_followed(header, ahead):
    unit = SourceFile("main.cu", '#include <map>\n#include "own.h"\n#include <set>\nint main() {}\n')
    assert list(preamble._leading(Sources((unit, SourceFile("own.h", header))), unit, None)) == ahead
