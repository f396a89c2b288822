"""The script behind `make demo`, against a loopback hub and a stand-in for llama-server."""

import importlib.util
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


def test_unpacks_the_server_where_there_is_none(hub, tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("with_model", SCRIPT)
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    monkeypatch.setattr(script, "LLAMA_DOWNLOADS", os.environ["HF_ENDPOINT"])
    monkeypatch.setattr(script.shutil, "which", lambda _: None)
    for build in script.LLAMA_BUILDS.values():
        with tarfile.open(hub / f"llama-{script.LLAMA_RELEASE}-bin-{build}.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "programs", f"llama-{script.LLAMA_RELEASE}")
    assert os.access(script.find_server(), os.X_OK)
