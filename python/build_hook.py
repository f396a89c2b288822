"""Puts the compiled kernel, its kernelspec and the JupyterLab extension into the wheel."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNEL_DIR = "share/jupyter/kernels/scaup"
GRID_DIR = "share/jupyter/labextensions/scaup-grid"
# Jupyter fills in {resource_dir}, so the kernel starts whether or not its environment is on PATH.
BINARY_FROM_KERNEL_DIR = "{resource_dir}/../../../../bin/scaup"
# The oldest macOS that Go supports.
MACOS_VERSION = "12.0"


class KernelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = tempfile.TemporaryDirectory(prefix="scaup-wheel-")
        staged = Path(self.staging.name)
        build_data["shared_scripts"][str(self.compile(staged / "scaup"))] = "scaup"
        build_data["shared_data"][str(self.kernelspec(staged / "kernelspec"))] = KERNEL_DIR
        build_data["shared_data"][str(Path(self.root, "install", "grid", "labextension"))] = GRID_DIR
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag()}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()

    def compile(self, binary: Path) -> Path:
        if shutil.which("go") is None:
            sys.exit("Building scaup needs Go (https://go.dev/dl) and a C compiler. A released wheel needs neither.")
        subprocess.run(
            ["sh", "scripts/build.sh", binary],
            cwd=self.root,
            env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": MACOS_VERSION},
            check=True,
        )
        return binary

    def kernelspec(self, folder: Path) -> Path:
        shutil.copytree(Path(self.root, "install", "kernelspec"), folder)
        path = folder / "kernel.json"
        spec = json.loads(path.read_text())
        spec["argv"][0] = BINARY_FROM_KERNEL_DIR
        path.write_text(json.dumps(spec, indent=2) + "\n")
        return folder


def platform_tag() -> str:
    # Python's own tag may say universal2, which a Go binary is not.
    system = f"macosx_{MACOS_VERSION.replace('.', '_')}" if sys.platform == "darwin" else sys.platform
    return f"{system}_{platform.machine()}"
