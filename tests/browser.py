"""Headless Chromium, and a private JupyterLab on loopback for it to visit. conftest.py loads these fixtures."""

import json
import os
import secrets
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from harness import TIMEOUT, needs, wait_until

expect.set_options(timeout=TIMEOUT * 1000)

OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# With no graphics card, Chromium would emulate one at great cost.
CHROMIUM_FLAGS = [*OFFLINE_FLAGS, "--disable-gpu", "--disable-software-rasterizer"]
LAB_FLAGS = [
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    """--ServerApp.tornado_settings={"page_config_data": {"buildCheck": False, "buildAvailable": False}}""",
    """--ServerApp.jpserver_extensions={"jupyter_lsp": False}""",
]
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
}


@pytest.fixture
def page():
    """A browser tab that may use the clipboard. An uncaught error in a script fails the test."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=needs("chromium"), args=CHROMIUM_FLAGS)
        context = browser.new_context(
            viewport={"width": 1400, "height": 1500}, permissions=["clipboard-read", "clipboard-write"]
        )
        context.set_default_timeout(TIMEOUT * 1000)
        tab, errors = context.new_page(), []
        tab.on("pageerror", lambda error: errors.append(error.stack or error.message))
        yield tab
        browser.close()
    # JupyterLab itself leaves the requests that a restart cancels unhandled.
    assert [error for error in errors if "Canceled future" not in error] == []


@pytest.fixture
def lab(page, tmp_path):
    """JupyterLab, serving tmp_path."""
    for name, values in LAB_SETTINGS.items():
        write_lab_setting(name, values)
    token = secrets.token_hex()
    with (tmp_path / "lab.log").open("w") as log:
        server = subprocess.Popen(
            ["jupyter-lab", *LAB_FLAGS], env={**os.environ, "JUPYTER_TOKEN": token}, stdout=log, stderr=log
        )
    info = Path(os.environ["JUPYTER_RUNTIME_DIR"], f"jpserver-{server.pid}.json")
    try:
        wait_until(lambda: (info.exists() and info.read_text().rstrip().endswith("}")) or server.poll() is not None)
        yield Lab(page, json.loads(info.read_text())["url"], token)
    finally:
        # Jupyter Server now and then hangs at the end of a clean exit. The kernel goes when its parent does.
        server.kill()
        server.wait(TIMEOUT)


def write_lab_setting(name, values):
    path = Path(os.environ["JUPYTER_CONFIG_DIR"], "lab/user-settings/@jupyterlab", f"{name}.jupyterlab-settings")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values))


class Lab:
    """Drives the notebook that is open in .page."""

    def __init__(self, page, url, token):
        self.page, self._url, self._token = page, url, token

    def open(self, notebook, theme="Light"):
        write_lab_setting("apputils-extension/themes", {"theme": f"JupyterLab {theme}"})
        self.page.goto(f"{self._url}lab/tree/{notebook}?token={self._token}&reset")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def start(self, index):
        """Run a cell without waiting for it."""
        self.on_notebook(f"panel.content.activeCellIndex = {index}; jupyterapp.commands.execute('notebook:run-cell')")

    def run(self, index):
        """Run a cell and return its output area."""
        self.on_notebook(
            f"panel.content.activeCellIndex = {index}; await jupyterapp.commands.execute('notebook:run-cell')"
        )
        return self.output(index)

    def output(self, index):
        return self.page.locator(".jp-CodeCell .jp-OutputArea").nth(index)

    def on_notebook(self, script):
        self.page.evaluate(f"async () => {{ const panel = jupyterapp.shell.currentWidget; {script}; }}")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")
