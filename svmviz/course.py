"""Getting the lessons to a class: copies, a Binder link, and solvers compiled in advance."""

import re
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from urllib.parse import quote, urlsplit

import svmviz

_PACKAGE = Path(__file__).parent
_BINDER = "https://mybinder.org"
_FIRST_LESSON = "notebooks/00_tour.ipynb"


def lessons() -> list[Path]:
    """The notebooks, in order: inside the package in a wheel, and beside it in a clone."""
    for folder in (_PACKAGE / "notebooks", _PACKAGE.parent / "notebooks"):
        if found := sorted(folder.glob("[0-9][0-9]_*.ipynb")):
            return found
    raise FileNotFoundError(f"The lessons are missing from {_PACKAGE}. Install svmviz again.")


def copy_lessons(folder: Path) -> dict[str, bool]:
    """Copy the lessons that `folder` lacks, and return for each name whether it was copied."""
    folder.mkdir(parents=True, exist_ok=True)
    copied = {}
    for lesson in lessons():
        content = lesson.read_bytes()
        try:
            with (folder / lesson.name).open("xb") as copy:
                copy.write(content)
            copied[lesson.name] = True
        except FileExistsError:
            copied[lesson.name] = False
    return copied


def binder_badge(url: str, ref: str = "HEAD") -> str:
    """Markdown for a badge that opens the tour of a public repository on mybinder.org.

    Examples
    --------
    >>> binder_badge("https://github.com/OWNER/REPO.git").split("/v2/")[1]
    'gh/OWNER/REPO/HEAD?urlpath=lab/tree/notebooks/00_tour.ipynb)'
    """
    parts = urlsplit(re.sub(r"^(?:ssh://)?git@([^:/]+)[:/]", r"https://\1/", url.strip()))
    path = parts.path.strip("/")
    if parts.scheme not in ("http", "https") or not parts.hostname or not path:
        raise ValueError("Give the repository's address, such as https://github.com/OWNER/REPO.")
    if parts.username:
        raise ValueError("The address holds a login, which a badge would publish. Remove it.")
    project = path.removesuffix(".git")
    if parts.hostname in ("github.com", "www.github.com"):
        if project.count("/") != 1:
            raise ValueError("Give the address as github.com/OWNER/REPO, and a branch as --ref.")
        source = f"gh/{quote(project)}"
    elif parts.hostname == "gitlab.com":
        source = f"gl/{quote(project, safe='')}"
    else:
        source = f"git/{quote(f'{parts.scheme}://{parts.netloc}/{path}', safe='')}"
    link = f"{_BINDER}/v2/{source}/{quote(ref, safe='')}?urlpath=lab/tree/{_FIRST_LESSON}"
    return f"[![Launch on Binder]({_BINDER}/badge_logo.svg)]({link})"


def warm_up() -> None:
    """Use each compiled loop once, which leaves its machine code in numba's cache."""
    X, y = svmviz.datasets.load("three_classes", n=300)
    for kernel in ("linear", "poly", "rbf", "laplacian", "intersection"):
        for solver in ("smo", "interior_point"):
            svmviz.SVC(kernel=kernel, solver=solver).fit(abs(X), y).predict(abs(X))
    wide = X.repeat(32, axis=1)  # Many features take another path through the kernels.
    for model in (svmviz.SVC(), svmviz.WestonWatkinsSVC(), svmviz.CoreVectorSVC()):
        model.fit(X, y).predict(X)
        model.fit(wide, y).predict(wide)
    # A linear fit on many rows is solved in the primal.
    svmviz.SVC(kernel="linear").fit(*svmviz.datasets.load("moons", n=100_000))
    recorded = [svmviz.SVC(), svmviz.SVC(selection="platt"), svmviz.CoreVectorSVC()]
    recorded += [svmviz.PegasosSVC(kernel=name, max_iter=2, tol=None) for name in ("linear", "rbf")]
    with redirect_stderr(StringIO()):  # Each widget would say that it is compiling.
        widgets = [svmviz.step_through(model=model) for model in recorded]
        widgets += [svmviz.explore(kernel=name) for name in ("linear", "poly", "rbf", "sigmoid")]
    for widget in widgets:
        widget.figure()
        widget.close()
