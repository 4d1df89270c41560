"""Names that a user picks from a list."""

from collections.abc import Iterable


def chosen(parameter: str, names: Iterable[str], allowed: Iterable[str]) -> list[str]:
    """Check a list of names, or a single one, against those allowed."""
    names, allowed = [names] if isinstance(names, str) else list(names), list(allowed)
    for name in names:
        if name not in allowed:
            raise ValueError(f"{parameter} has no {name!r}. Choose from {allowed}.")
    return names
