"""The page with no script."""

import base64
import re
import struct
import zlib
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import numpy as np
import pytest

import porting_kit as pk
from porting_kit.view import charts, html

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def report():
    program = pk.load(Path(__file__).parents[1] / "programs/matmul.cu")
    return program.verify(to="hip", hip=program.translate("hip").code.replace("= sum;", "= sum + (row == 70);"))


def error_map(cells):
    return {"cells": base64.b64encode(np.uint8(cells).tobytes()), "grid": np.shape(cells)}


def test_a_wrong_port_is_drawn_and_the_output_stays_small(report):
    bundle = report._repr_mimebundle_()
    for part in ("data:image/png", "[7000] (70, 0)", "ULPs apart", "copies to the host", "Output of HIP against CUDA"):
        assert part in bundle["text/html"]
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", bundle)])
    assert len(nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode()) < 120_000


def test_every_text_in_the_evidence_stays_text(report):
    data = report.to_dict()
    data["args"] = [MARKUP]
    data["constants"] = [{"name": "N", "value": MARKUP, "override": MARKUP}]
    data["stdout_diff"]["hip"]["rows"] = [[1, MARKUP, None, None], [2, "", 1, ""], [9, "", 8, MARKUP]]
    data["maps"][0]["buffer"] = f'">{MARKUP}'
    data["maps"][0]["first"][0]["field"] = data["timings"][0]["kernel"] = MARKUP
    tags, texts = set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)

        def handle_data(self, text):
            texts.append(text)

    Reader().feed(html.page(data))
    assert "script" not in tags and "".join(texts).count(MARKUP) == 9


def test_backticks_are_shown_as_code(report):
    data, said = report.to_dict(), "run `a<b` now"
    data["reasons"]["hip"] = data["buffers"][0]["detail"] = said
    data["remarks"], data["diagnoses"] = [said], {"hip": {"text": said, "hints": [said], "errors": []}}
    data["notes"] = [{"dialect": "hip", "file": "a.cu", "line": 1, "severity": "info", "id": "x", "message": said}]
    data.pop("stderr", None)  # a stored report may lack it
    assert html.fragment(data).count("run <code>a&lt;b</code> now") == 6


def test_a_heat_map_tells_wrong_cells_by_more_than_colour():
    drawn = charts.heat_map(error_map([[0, 60, 60 + 128, 255]]))
    png = base64.b64decode(drawn.uri.partition(",")[2])
    assert struct.unpack(">2I", png[16:24]) == (drawn.width, drawn.height)
    lines = np.frombuffer(zlib.decompressobj().decompress(png.partition(b"IDAT")[2]), np.uint8)
    tiles = np.split(lines.reshape(drawn.height, -1)[:, 1:], 4, axis=1)
    assert [len(np.unique(tile)) for tile in tiles] == [1, 1, 2, 2] and not tiles[0].any()


def test_a_plot_marks_a_lone_wrong_cell_at_its_place():
    drawn = charts.plot(error_map([np.where(np.arange(512) == 301, 129, 126)]))
    assert re.findall(r"M(\d+)", drawn.dots) == ["302"] and not drawn.crosses


@pytest.mark.parametrize("ulps", [[], [5], [0, 1], [3, 0, 0, 2], list(range(65))])
def test_a_histogram_loses_no_value(ulps):
    bars = charts.histogram({"ulps": ulps, "non_finite": 2})
    assert sum(count for _, count, _ in bars) == sum(ulps) + 2 and len(bars) <= 14
