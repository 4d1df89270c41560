"""Ways to put a slider on an SVM. Each runs in a kernel of its own, and returns what to display."""

import ipywidgets
import numpy as np
from sklearn.svm import SVC

from tests.cases import moons

FLOOR_SCRIPT = """
export default { render({ model, el }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const [context, small] = [canvas.getContext("2d"), new OffscreenCanvas(200, 200)];
  const points = model.get("points");
  const paint = () => {
    const bytes = model.get("field");
    const field = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    const image = new ImageData(200, 200);
    for (let k = 0; k < field.length; k++) {
      image.data[4 * k] = field[k];
      image.data[4 * k + 2] = 255 - field[k];
      image.data[4 * k + 3] = 255;
    }
    small.getContext("2d").putImageData(image, 0, 0);
    context.drawImage(small, 0, 0, 640, 480);
    for (const [x, y] of points) {
      context.beginPath();
      context.arc(x, y, 3, 0, 7);
      context.fill();
    }
  };
  model.on("change:field", paint);
  paint();
  el.append(canvas);
} };
"""


def c_slider():
    return ipywidgets.FloatLogSlider(1, min=-3, max=5, step=0.05, description="C")


def svmviz_explorer(n):
    import svmviz

    return svmviz.explore(*moons(n), gamma=1)


def floor(n):
    """No SVM at all: a canvas that is sent a precomputed field, and draws the points on it."""
    import anywidget
    import traitlets

    class Floor(anywidget.AnyWidget):
        _esm = FLOOR_SCRIPT
        field = traitlets.Bytes().tag(sync=True)
        points = traitlets.List().tag(sync=True)

    rng, slider = np.random.default_rng(0), c_slider()
    fields = [rng.bytes(200 * 200) for _ in range(2)]
    canvas = Floor(field=fields[0], points=(rng.random((n, 2)) * (640, 480)).tolist())
    slider.observe(lambda _: setattr(canvas, "field", fields[canvas.field == fields[0]]), "value")
    return ipywidgets.VBox([slider, canvas])


def draw_with_scikit_learn(model, X, y, resolution):
    """Regions, boundary, margins and points, from a single evaluation of the grid."""
    from sklearn.inspection import DecisionBoundaryDisplay

    shown = DecisionBoundaryDisplay.from_estimator(model, X, grid_resolution=resolution, alpha=0.4)
    shown.ax_.contour(shown.xx0, shown.xx1, shown.response, [-1, 0, 1], colors="k")
    shown.ax_.scatter(*X.T, c=y, edgecolors="k")
    return shown


def interact(n, resolution):
    import matplotlib.pyplot as plt

    X, y = moons(n)

    def draw(C):
        draw_with_scikit_learn(SVC(C=C, gamma=1).fit(X, y), X, y, resolution)
        plt.show()

    return ipywidgets.interactive(draw, C=c_slider())


def ipympl(n):
    """One figure whose artists are updated in place, on a 100² grid."""
    import matplotlib.pyplot as plt

    plt.switch_backend("module://ipympl.backend_nbagg")
    X, y = moons(n)
    xs, ys = (np.linspace(column.min() - 0.3, column.max() + 0.3, 100) for column in X.T)
    nodes = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    with plt.ioff():
        figure, ax = plt.subplots()
    extent = (xs[0], xs[-1], ys[0], ys[-1])
    image = ax.imshow(np.zeros((100, 100)), extent=extent, origin="lower", vmin=-3, vmax=3)
    ax.scatter(*X.T, c=y, edgecolors="k")
    slider, lines = c_slider(), []

    def update(_=None):
        field = SVC(C=slider.value, gamma=1).fit(X, y).decision_function(nodes).reshape(100, 100)
        image.set_data(field)
        while lines:
            lines.pop().remove()
        lines.append(ax.contour(xs, ys, field, [-1, 0, 1], colors="k"))
        figure.canvas.draw_idle()

    slider.observe(update, "value")
    update()
    return ipywidgets.VBox([slider, figure.canvas])
