"""The result of a sweep."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from porting_kit.errors import InputError
from porting_kit.verify.sweeping import COLUMNS, FIGURES, Row
from porting_kit.view import html
from porting_kit.view.plain import plain
from porting_kit.view.wording import label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 200
_MARKERS = {"cuda": "o", "hip": "s", "sycl": "^"}
_AXES = {"median_ms": "ms for one launch", "gb_per_s": "GB/s", "gflop_per_s": "GFLOP/s"}


class Sweep:
    """`table` has a row for each point, kernel, dialect and device. In a notebook it shows its plot and its table."""

    def __init__(self, settings: Sequence[str], rows: list[Row]) -> None:
        import pandas as pd

        self._settings = list(settings)
        self.table = pd.DataFrame(rows, columns=[*settings, *COLUMNS])

    def plot(self, x: str | None = None, y: str = "median_ms") -> "Figure":
        """A panel for each kernel and device, since times from two devices do not rank the ports."""
        from matplotlib.figure import Figure

        x = x or self._settings[0]
        if x not in self._settings or y not in _AXES:
            raise InputError(f"x must be one of {', '.join(self._settings)}, and y one of {', '.join(_AXES)}")
        timed = self.table.dropna(subset=[y]).astype(dict.fromkeys(self._settings, str))
        places = {value: index for index, value in enumerate(dict.fromkeys(self.table[x].astype(str)))}
        others = [setting for setting in self._settings if setting != x and timed[setting].nunique() > 1]
        kernels, devices = list(timed["kernel"].unique()), list(timed["device"].unique())
        figure = Figure(
            (5.2 * max(1, len(devices)), 3.3 * max(1, len(kernels))), layout="constrained", facecolor="white"
        )
        panels = figure.subplots(max(1, len(kernels)), max(1, len(devices)), squeeze=False)
        if timed.empty:
            panels[0, 0].set(title="No point has such a figure", xticks=[], yticks=[])
        for (kernel, device), rows in timed.groupby(["kernel", "device"], sort=False):
            axes = panels[kernels.index(kernel), devices.index(device)]
            for (dialect, *values), line in rows.groupby(["dialect", *others], sort=False):
                name = ", ".join(
                    [label(str(dialect)), *(f"{key}={value}" for key, value in zip(others, values, strict=True))]
                )
                bars = [line[y] - line["least_ms"], line["most_ms"] - line[y]] if y == "median_ms" else []
                errors = [bar.astype(float).fillna(0).clip(lower=0) for bar in bars] or None
                axes.errorbar(
                    line[x].map(places), line[y], errors, marker=_MARKERS[str(dialect)], capsize=3, label=_plain(name)
                )
            axes.set_title(_plain(f"{kernel}\n{device}"), fontsize=9)
            axes.set_xticks(list(places.values()), list(map(_plain, places)))
            axes.set(xlabel=_plain(x), ylabel=_AXES[y], ylim=(0, 1.1 * axes.get_ylim()[1]))
            axes.legend(fontsize=8)
        return figure

    def _ipython_display_(self) -> None:
        """The plot is an output of its own, since a sanitised export drops a picture that is within HTML."""
        from IPython.display import display

        picture = io.BytesIO()
        self.plot().savefig(picture, format="png")
        display({"image/png": picture.getvalue(), "text/plain": "The times of the sweep"}, raw=True)
        display(self._repr_mimebundle_(), raw=True)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        table = self.table.dropna(axis="columns", how="all")
        rows = plain(table.head(_MOST_ROWS).to_dict("records"))
        page = html.render(
            "sweep.html", columns=list(table.columns), figures=FIGURES, rows=rows, left_out=len(table) - len(rows)
        )
        return {"text/html": page, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return self.table.dropna(axis="columns", how="all").to_string(index=False, na_rep="", max_colwidth=100)


def _plain(text: str) -> str:
    """Matplotlib takes what is between dollar signs for a formula."""
    return text.replace("$", r"\$")
