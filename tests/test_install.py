"""`scaup install`, `uninstall` and `doctor`, as Jupyter sees them."""

import json
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def nothing_installed(private_environment, monkeypatch):
    monkeypatch.delenv("JUPYTER_PATH")


def test_jupyter_finds_what_install_wrote(scaup, scaup_bin, command):
    for _ in range(2):
        assert "-l python" in scaup("install").stdout
    found = json.loads(command("jupyter", "kernelspec", "list", "--json").stdout)["kernelspecs"]["scaup"]
    assert found["spec"]["argv"] == [str(scaup_bin), "kernel", "-f", "{connection_file}"]
    assert found["spec"]["language"] == "sql"
    folder = Path(found["resource_dir"])
    assert {path.name for path in folder.iterdir()} == {
        "kernel.json",
        "logo-32x32.png",
        "logo-64x64.png",
        "logo-svg.svg",
    }
    assert str(folder) in scaup("doctor").stdout

    scaup("uninstall")
    assert not folder.exists()
    assert "no kernel" in scaup("uninstall", code=1).stderr


@pytest.mark.parametrize("variables", [[], ["XDG_DATA_HOME"], ["XDG_DATA_HOME", "JUPYTER_DATA_DIR"]])
def test_the_users_folder_is_jupyters(scaup, command, monkeypatch, tmp_path, variables):
    monkeypatch.delenv("JUPYTER_DATA_DIR")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    for name in ["HOME", *variables]:
        monkeypatch.setenv(name, str(tmp_path / name))
    scaup("install", "--user")
    assert Path(command("jupyter", "--data-dir").stdout.strip(), "kernels/scaup/kernel.json").exists()


def test_sys_prefix_is_the_active_environment(scaup, tmp_path):
    scaup("install", "--sys-prefix", env={**os.environ, "VIRTUAL_ENV": str(tmp_path)})
    assert Path("share/jupyter/kernels/scaup/kernel.json").exists()
    assert "can't be used together" in scaup("install", "--user", "--prefix", "x", code=80).stderr


def test_doctor_notices_a_moved_binary(scaup, scaup_bin, command, start_kernel, tmp_path):
    copy = tmp_path / "my tööls" / "scaup"
    copy.parent.mkdir()
    shutil.copy(scaup_bin, copy)
    command(copy, "install")
    assert "42" in start_kernel().run("SELECT 42").text
    assert "another copy" in scaup("doctor").stdout
    copy.unlink()
    assert "scaup install" in scaup("doctor", code=1).stdout
