"""Scenes painted with matplotlib and seaborn."""
