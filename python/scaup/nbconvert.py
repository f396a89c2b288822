"""`jupyter nbconvert --to scaup`, which gives the page of `scaup publish`."""

from __future__ import annotations

import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters.exporter import Exporter
from nbconvert.utils.exceptions import ConversionException
from traitlets import Bool, default


class PageExporter(Exporter):
    """Hands the notebook to the scaup program, after any preprocessor such as --execute."""

    export_from_notebook = "Page for a reader"
    output_mimetype = "text/html"

    sources = Bool(False, help="Add the query behind each figure.").tag(config=True)

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> tuple[Any, dict[str, Any]]:
        nb, resources = super().from_notebook_node(nb, resources, **kw)
        about = resources["metadata"]
        with tempfile.TemporaryDirectory(prefix="scaup-page-") as folder:
            # A page with no heading is titled by its notebook's name.
            notebook, page = Path(folder, f"{Path(about['name']).name}.ipynb"), Path(folder, "page.html")
            nbformat.write(nb, notebook)
            command = [program(), "publish", str(notebook), str(page), f"--images={about.get('path') or '.'}"]
            done = subprocess.run(command + ["--sources"] * self.sources, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise ConversionException(done.stderr.strip())
            for remark in done.stderr.splitlines():
                self.log.warning("%s", remark)
            return page.read_bytes().decode(), resources


def program() -> str:
    """Prefers the program that was installed with this module, whose environment may not be on PATH."""
    found = shutil.which("scaup", path=sysconfig.get_path("scripts")) or shutil.which("scaup")
    if found is None:
        raise ConversionException("The scaup program was not found. Install scaup again with pip, or put it on PATH.")
    return found
