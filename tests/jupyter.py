"""A real Jupyter server on 127.0.0.1, and a notebook in it that Chromium has open.

The browser tests and the benchmarks both drive svmviz through this.
"""

import ast
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from jupyter_client import BlockingKernelClient
from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}
NOTEBOOK = "window.jupyterapp.shell.currentWidget"


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=["--disable-gpu"])
        yield browser
        browser.close()


class Server:
    """`app` is "jupyterlab", "notebook" or "voila". Its files and settings all lie in `folder`."""

    def __init__(self, folder, app="jupyterlab", python=sys.executable):
        self.folder, self.app, self.token = Path(folder), app, secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as vacant:
            self.port = vacant.getsockname()[1]
        for name, values in SETTINGS.items():
            file = self.folder / "settings" / f"{name}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        places = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        environment = os.environ | {key: str(self.folder / name) for key, name in places.items()}
        environment.pop("MPLBACKEND", None)
        if python != sys.executable:  # another installation must not find this checkout
            environment.pop("PYTHONPATH", None)
        options = ["--no-browser", f"--port={self.port}"]
        if app == "voila":
            options += ["--Voila.ip=127.0.0.1", f"--token={self.token}"]
        else:
            options += ["--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser"]
            options += [f"--IdentityProvider.token={self.token}", "--ServerApp.port_retries=0"]
            options += ["--LabApp.extension_manager=readonly"]
        self.log = self.folder / "server.log"
        with self.log.open("w") as log:
            command = [python, "-m", app, *options]
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
            )

    def __enter__(self):
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)
        self.process.kill()
        raise RuntimeError(f"{self.app} did not start:\n{self.log.read_text()}")

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)

    def url(self, name):
        route = {"jupyterlab": "doc/tree", "notebook": "notebooks", "voila": "voila/render"}
        return f"http://127.0.0.1:{self.port}/{route[self.app]}/{name}?token={self.token}"

    def write(self, *cells):
        """Make a notebook of these code cells, and return its name."""
        name = f"{secrets.token_hex(4)}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.folder / name)
        return name


class Notebook:
    """A notebook open in a page, with a second line to its kernel for asking what happened."""

    def __init__(self, server, page, name=None):
        self.server, self.page, self.errors = server, page, []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.set_default_timeout(60_000)
        page.goto(server.url(name or server.write("")))
        self.wait_for_kernel()
        kernel = page.evaluate(f"{NOTEBOOK}.sessionContext.session.kernel.id")
        self.client = BlockingKernelClient()
        self.client.load_connection_file(server.folder / "runtime" / f"kernel-{kernel}.json")
        self.client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        if server.app == "jupyterlab":
            page.evaluate("window.jupyterapp.shell.collapseLeft()")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")

    def wait_for_kernel(self):
        session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        self.page.wait_for_function(f"{session}?.kernel?.status == 'idle'")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run(self, code):
        """Put `code` in the first cell and run it, as a user would."""
        self.page.evaluate(
            f"""code => {{
                const notebook = {NOTEBOOK}.content;
                notebook.activeCellIndex = 0;
                notebook.activeCell.model.sharedModel.setSource(code);
            }}""",
            code,
        )
        self.command("notebook:run-cell")
        outputs = self.page.evaluate(f"{NOTEBOOK}.content.activeCell.model.outputs.toJSON()")
        failures = [f"{o['ename']}: {o['evalue']}" for o in outputs if o["output_type"] == "error"]
        assert not failures, failures[0]

    def ask(self, expression="None", after=""):
        """The value of an expression in the kernel, passed through JSON."""
        plain = "lambda value: value.tolist()"
        wrapped = {"answer": f"__import__('json').dumps({expression}, default={plain})"}
        reply = self.client.execute(
            after, silent=True, user_expressions=wrapped, reply=True, timeout=120
        )
        content = reply["content"]
        answer = content["user_expressions"]["answer"] if content["status"] == "ok" else content
        assert answer["status"] == "ok", f"{answer['ename']}: {answer['evalue']}"
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))
