"""Users' long names, folded onto several lines so that they leave room for the picture."""

import textwrap

from svmviz.scenes.marks import Panel

#: The pixels that a letter and a line of matplotlib's usual text take, at 100 dots an inch.
LETTER, LINE = 7.5, 17
_TICK_LETTERS = 16


def folded_label(text: str, side: float) -> str:
    """An axis label for a side of so many pixels, which it may overhang a little."""
    return _folded(text, int((side + 20) / LETTER))


def label_room(panel: Panel) -> tuple[int, int]:
    """The pixels that its folded labels add below a panel, and beside it."""
    below, beside = (
        LINE * folded_label(axis.label, side).count("\n")
        for axis, side in zip((panel.x, panel.y), panel.size, strict=True)
    )
    return below, beside


def folded_tick(text: object) -> str:
    return _folded(str(text), _TICK_LETTERS)


def extent(*texts: str) -> tuple[int, int]:
    """The most letters in any line of these texts, and the most lines in any of them."""
    lines = [text.split("\n") for text in texts] or [[""]]
    return max(len(line) for text in lines for line in text), max(map(len, lines))


def _folded(text: str, letters: int) -> str:
    return text if len(text) <= letters else textwrap.fill(text, letters)
