"""The parts of a decision picture that can be switched on and off."""

from collections.abc import Iterable

LAYERS = {
    "band": "Margin band",
    "support": "Support vectors",
    "shading": "Score shading",
    "slack": "Slack",
    "lambdas": "Size by λ",
    "errors": "Misclassified",
}
DEFAULT_LAYERS = ("band", "support")


def read_layers(layers: Iterable[str]) -> frozenset[str]:
    """The chosen layers, or a ValueError that lists those there are."""
    return frozenset(chosen("layers", layers, LAYERS))


def chosen(parameter: str, names: Iterable[str], allowed: Iterable[str]) -> list[str]:
    """Check a list of names, or a single one, against those allowed."""
    names, allowed = [names] if isinstance(names, str) else list(names), list(allowed)
    for name in names:
        if name not in allowed:
            raise ValueError(f"{parameter} has no {name!r}. Choose from {allowed}.")
    return names
