"""Scenes painted in a browser: their binary encoding, and the JavaScript in ``js/``."""
