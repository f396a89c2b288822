"""The script behind `make demo`, against a loopback hub and a stand-in for llama-server."""

import importlib
import os
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import ROOT

SCRIPT = ROOT / "scripts" / "with_model.py"
SHOW_MODEL = ["sh", "-c", 'echo "$SCAUP_MODEL"; exit 3']
SERVER = f"""#!{sys.executable}
import http.server, os, pathlib, sys
option = lambda name: sys.argv[sys.argv.index(name) + 1]
if pathlib.Path(option("--model")).read_text() != "weights":
    sys.exit("invalid magic")
pathlib.Path("server.pid").write_text(str(os.getpid()))
pathlib.Path("health").touch()
http.server.HTTPServer((option("--host"), int(option("--port"))), http.server.SimpleHTTPRequestHandler).serve_forever()
"""


@pytest.fixture
def hub(tmp_path, monkeypatch, scaup_bin):
    """A folder served as the hub, on a machine with no model and with the stand-in on PATH."""
    folder, programs = tmp_path / "hub", tmp_path / "programs"
    folder.mkdir()
    programs.mkdir()
    (programs / "llama-server").write_text(SERVER)
    (programs / "llama-server").chmod(0o755)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("SCAUP_BIN", str(scaup_bin))
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    for name in ("SCAUP_BASE_URL", "SCAUP_MODEL", "MODEL"):
        monkeypatch.delenv(name, raising=False)
    yield folder
    server.shutdown()
    server.server_close()


def test_fetches_once_says_the_size_and_stops_the_server(hub, command, tmp_path):
    weights = hub / "Qwen/Qwen3-4B-GGUF/resolve/main/Qwen3-4B-Q4_K_M.gguf"
    weights.parent.mkdir(parents=True)
    weights.write_text("weights")
    first = command(sys.executable, SCRIPT, *SHOW_MODEL, code=3)
    assert first.stdout == "Qwen3-4B-Q4_K_M\n"
    assert "Fetching Qwen3-4B-Q4_K_M.gguf (0 MB)" in first.stderr
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "server.pid").read_text()), 0)
    weights.unlink()
    assert "Fetching" not in command(sys.executable, SCRIPT, *SHOW_MODEL, code=3).stderr


def test_keeps_a_configured_model(hub, command, model, monkeypatch):
    monkeypatch.setenv("SCAUP_BASE_URL", model.url)
    monkeypatch.setenv("SCAUP_MODEL", "mine")
    done = command(sys.executable, SCRIPT, *SHOW_MODEL, code=3)
    assert (done.stdout, done.stderr) == ("mine\n", "")


@pytest.mark.parametrize(
    ("choice", "code", "message"),
    [("none", 3, ""), ("", 69, "404"), ("damaged.gguf", 69, "invalid magic"), ("qwen", 1, "is not none, a GGUF")],
)
def test_without_a_usable_model(hub, command, tmp_path, monkeypatch, choice, code, message):
    (tmp_path / "damaged.gguf").write_text("junk")
    monkeypatch.setenv("MODEL", choice)
    assert message in command(sys.executable, SCRIPT, *SHOW_MODEL, code=code).stderr
    assert not list(tmp_path.glob("cache/**/*.gguf*"))


@pytest.fixture
def script(hub, monkeypatch):
    """The script as a module, on a machine with no llama-server, whose releases are at the hub's address."""
    monkeypatch.syspath_prepend(SCRIPT.parent)
    module = importlib.import_module("with_model")
    monkeypatch.setattr(module, "LLAMA_DOWNLOADS", os.environ["HF_ENDPOINT"])
    monkeypatch.setattr(module.shutil, "which", lambda _: None)
    return module


def test_unpacks_the_server_where_there_is_none(script, hub, tmp_path):
    for build in script.LLAMA_BUILDS.values():
        with tarfile.open(hub / f"llama-{script.LLAMA_RELEASE}-bin-{build}.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "programs", f"llama-{script.LLAMA_RELEASE}")
    assert os.access(script.find_server(), os.X_OK)


def test_turns_to_the_source_where_no_release_can_be_fetched(script, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(script.NoModelError, match=r"(?s)Installing its packages failed.*build.log.*cmake"):
        script.find_server()


def test_converts_once_where_the_hub_has_no_gguf(script, hub, monkeypatch):
    published = hub / script.CONVERTED_MODEL / "resolve/main"
    published.mkdir(parents=True)
    for name in script.CONVERTED_FILES:
        (published / name).write_text(name)

    def convert(weights, target):
        target.write_text(" ".join(sorted(file.read_text() for file in weights.iterdir())))

    monkeypatch.setattr(script.model_source, "convert", convert)
    made = script.default_weights()
    assert made.read_text().split() == sorted(script.CONVERTED_FILES)
    assert list(made.parent.iterdir()) == [made]
    (published / "config.json").unlink()
    assert script.default_weights() == made
