"""Every test runs in its own folder, with private Jupyter and scaup homes, and can reach only a scripted model."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from browser import lab, page  # noqa: F401
from harness import ROOT, TIMEOUT, Kernel, ScriptedModel, SharedKernel


@pytest.fixture(scope="session")
def scaup_bin():
    path = Path(os.environ.get("SCAUP_BIN", ROOT / "bin" / "scaup")).resolve()
    assert path.exists(), f"{path} is missing: run `make build`"
    return path


@pytest.fixture(scope="session")
def jupyter_path(scaup_bin, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run([scaup_bin, "install", "--prefix", prefix], check=True, capture_output=True)
    return prefix / "share" / "jupyter"


@pytest.fixture
def model():
    """The server that SCAUP_BASE_URL names."""
    server = ScriptedModel()
    yield server
    server.stop()


@pytest.fixture
def scaup_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path, tmp_path_factory, jupyter_path, scaup_home, model):
    for name in [name for name in os.environ if name.startswith(("SCAUP_", "JUPYTER", "JPY_"))]:
        monkeypatch.delenv(name)
    jupyter = tmp_path_factory.mktemp("jupyter")
    for name, value in {
        "SCAUP_HOME": scaup_home,
        "SCAUP_BASE_URL": model.url,
        "SCAUP_MODEL": model.name,
        "SCAUP_DISCOVER": "off",
        "SCAUP_OFFLINE": "1",
        "JUPYTER_PATH": jupyter_path,
        "JUPYTER_CONFIG_DIR": jupyter / "config",
        "JUPYTER_DATA_DIR": jupyter / "data",
        "JUPYTER_RUNTIME_DIR": jupyter / "runtime",
    }.items():
        monkeypatch.setenv(name, str(value))
    # papermill and jupyter are then those beside pytest, whether or not its environment is active.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start_kernel(tmp_path):
    """Start a kernel in tmp_path, with env= added to its environment. It is stopped after the test."""
    started = []

    def start(**options):
        started.append(Kernel(tmp_path, **options))
        return started[-1]

    yield start
    for kernel in started:
        kernel.stop()


@pytest.fixture
def kernel(start_kernel):
    return start_kernel()


@pytest.fixture(scope="module")
def shared_kernel(tmp_path_factory):
    shared = SharedKernel(tmp_path_factory.mktemp("shared"))
    yield shared
    if shared.kernel:
        shared.kernel.stop()


@pytest.fixture
def command():
    """Run a program to its end, which must be the exit code given."""

    def run(*arguments, code=0, timeout=TIMEOUT, **options):
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=timeout, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def scaup(command, scaup_bin):
    """Run the scaup program, as command does."""
    return lambda *arguments, **options: command(scaup_bin, *arguments, **options)
