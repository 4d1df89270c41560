"""The geometry and the sentences of the teaching figures."""
