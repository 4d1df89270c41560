"""Install svmviz afresh, away from the checkout, and use both widgets in a browser.

python -m tests.installs {wheel,sdist,git} [--python PYTHON] [--oldest]

It downloads every dependency, so it is not part of the ordinary tests. "git" installs the last
commit. --oldest pins each dependency to the lowest version that pyproject.toml admits.
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from tests.browser.conftest import VIEWPORT
from tests.browser.test_hosts import BOTH, use_both_widgets
from tests.jupyter import Notebook, Server, chromium
from tests.test_wheel import ROOT, SCRIPT, build


def oldest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["lab"]]
    return [requirement.replace(">=", "==") for requirement in wanted]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["wheel", "sdist", "git"])
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--oldest", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.source == "git":
            address = f"git+file://localhost{ROOT.as_posix()}"  # an older pip insists on a host
        else:
            address = build(options.source, ROOT, folder / "dist").as_uri()
        python = str(folder / "venv/bin/python")
        subprocess.run([options.python, "-m", "venv", folder / "venv"], check=True)
        pins = oldest_versions() if options.oldest else []
        subprocess.run(
            [python, "-m", "pip", "install", "-q", f"svmviz[lab] @ {address}", *pins], check=True
        )
        subprocess.run(
            [python, "-I", "-c", SCRIPT], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
        with (
            Server(folder, python=python) as server,
            chromium() as browser,
            Notebook(server, browser.new_page(viewport=VIEWPORT)) as notebook,
        ):
            notebook.run(BOTH)
            use_both_widgets(notebook.page)
            place, version = notebook.ask("[svmviz.__file__, __import__('sys').version]")
            assert Path(place).is_relative_to(folder), place
            assert notebook.errors == []
    print(f"Both widgets work from the {options.source} on Python {version.split()[0]}.")


if __name__ == "__main__":
    main()
