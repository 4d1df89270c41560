"""Lay a whole scene out as one matplotlib figure."""

import io
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from svmviz.plots.painter import LITERAL, PIXEL, Painter
from svmviz.scenes.marks import Panel, Scene, legend_entries

# Pixels around each plotting area, for ticks, labels and the title.
_LEFT, _RIGHT, _BOTTOM, _TOP = 72, 14, 46, 28
_WIDEST = 1120
_LINE, _LETTER, _FONT = 19, 7.3, 13
_NOTE_INDENT = 92


class SceneFigure:
    """A figure laid out for one scene, on which later scenes of the same film can be painted.

    It belongs to no pyplot window, so it needs no display and is freed like any object.
    `note_lines` reserves room for notes that are longer than the first scene's.
    """

    def __init__(self, scene: Scene, note_lines: int = 0) -> None:
        rows = list(_rows(scene.panels))
        self.width = max(sum(map(_width, row.values())) for row in rows)
        heights = [max(map(_height, row.values())) for row in rows]
        self._top = 34 if scene.title else 4
        self._words_top = self._top + sum(heights) + 4
        lines = max(len(self._lines(scene)), note_lines)
        self.height = self._words_top + _LINE * lines + 10
        self.figure = _Displayable((self.width / 100, self.height / 100), dpi=100)
        self.figure.set_layout_engine("none")
        FigureCanvasAgg(self.figure)
        self.painters: dict[str, Painter] = {}
        top = self._top
        for row, height in zip(rows, heights, strict=True):
            left = 0
            for name, panel in row.items():
                self.painters[name] = self._place(panel, left + _gutters(panel)[0], top + _TOP)
                left += _width(panel)
            top += height
        self.paint(scene)

    def paint(self, scene: Scene) -> None:
        """Show this scene in place of the last."""
        for name, panel in scene.panels.items():
            painter = self.painters[name]
            painter.paint(panel)
            painter.ax.set_title(panel.title, loc="left", size=PIXEL * _FONT, y=1, **LITERAL)
            for axis, ticks in zip((painter.ax.xaxis, painter.ax.yaxis), panel.ticks, strict=True):
                axis.set_ticks([at for at, _ in ticks], [text for _, text in ticks], **LITERAL)
                axis.set_minor_locator(NullLocator())
        for text in list(self.figure.texts):
            text.remove()
        self._write(14, 19, scene.title, size=15, bold=True)
        for row, (label, line) in enumerate(self._lines(scene)):
            top = self._words_top + _LINE * (row + 0.5)
            self._write(14, top, label or "", bold=True)
            self._write(14 if label is None else _NOTE_INDENT, top, line)

    def _place(self, panel: Panel, left: int, top: int) -> Painter:
        (width, height), (indent, drop) = panel.size, _gutters(panel)
        box = (left, self.height - top - height, width, height)
        scale = (self.width, self.height) * 2
        ax = self.figure.add_axes([a / b for a, b in zip(box, scale, strict=True)])  # type: ignore[call-overload]
        painter = Painter(ax)
        ax.tick_params(labelsize=PIXEL * 11.5, length=2.5, colors=painter.theme["muted"])
        ax.spines[:].set_color(painter.theme["rule"])
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set_fontsize(PIXEL * _FONT)
        painter.legend(
            panel,
            loc="upper left",
            bbox_to_anchor=(-max(indent - 24, 0) / width, -(drop - 4) / height),
            borderaxespad=0,
            ncols=_legend_columns(panel),
            fontsize=PIXEL * 12,
        )
        return painter

    def _lines(self, scene: Scene) -> list[tuple[str | None, str]]:
        """Facts and notes as (heading, line) pairs; facts, which have no heading, come first."""
        facts = "    ".join(f"{label}: {text}".replace(" ", "\xa0") for label, text in scene.facts)
        lines: list[tuple[str | None, str]] = [
            (None, line) for line in textwrap.wrap(facts, int((self.width - 28) / _LETTER))
        ]
        for label, text in scene.notes:
            wrapped = textwrap.wrap(text, int((self.width - _NOTE_INDENT - 14) / _LETTER))
            lines += [(label if k == 0 else "", line) for k, line in enumerate(wrapped)]
        return lines

    def _write(
        self, x: float, y: float, text: str, size: float = _FONT, bold: bool = False
    ) -> None:
        if text:
            style: dict[str, Any] = {
                "size": PIXEL * size,
                "weight": "bold" if bold else "normal",
            } | LITERAL
            self.figure.text(x / self.width, 1 - y / self.height, text, va="center", **style)


class _Displayable(Figure):
    """A figure that a notebook shows even before pyplot has set up its inline back end."""

    def _repr_png_(self) -> bytes:
        return png(self)


def png(figure: Figure) -> bytes:
    """The figure as a PNG file."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=figure.dpi)
    return file.getvalue()


def _rows(panels: Mapping[str, Panel]) -> Iterator[dict[str, Panel]]:
    row: dict[str, Panel] = {}
    for name, panel in panels.items():
        if row and (panel.starts_row or sum(map(_width, [*row.values(), panel])) > _WIDEST):
            yield row
            row = {}
        row[name] = panel
    yield row


def _gutters(panel: Panel) -> tuple[int, int]:
    """The pixels to the left of a panel and below it."""
    return (8, 8) if panel.is_bare else (_LEFT, _BOTTOM)


def _width(panel: Panel) -> int:
    return _gutters(panel)[0] + panel.size[0] + _RIGHT


def _height(panel: Panel) -> int:
    legend_rows = -(-len(legend_entries(panel)) // _legend_columns(panel))
    return _TOP + panel.size[1] + _gutters(panel)[1] + _LINE * legend_rows


def _legend_columns(panel: Panel) -> int:
    longest = max((len(mark.label) for mark in legend_entries(panel)), default=0)
    return max(1, int((_width(panel) - 20) // (34 + 6.2 * longest)))
