"""ipywidgets controls around an anywidget that hosts the canvas."""
