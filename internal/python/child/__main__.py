"""Starts ipykernel for a notebook's Python cells, with `scaup` imported."""

from __future__ import annotations

import importlib.util
import sys
from types import ModuleType
from typing import Any

import scaup_data

if importlib.util.find_spec("ipykernel") is None:
    sys.exit(3)  # noIPykernel in child.go

import scaup_magics
import scaup_names
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp


class Kernel(IPythonKernel):
    def init_metadata(self, parent: dict[str, Any]) -> Any:
        # SQL cells are counted too, and a traceback's In[7] must be the cell that is labelled so.
        shell: Any = self.shell
        if count := parent["metadata"].get("execution_count"):
            shell.execution_count = count
            for inputs in shell.history_manager.input_hist_parsed, shell.history_manager.input_hist_raw:
                del inputs[count:]
                inputs.extend([""] * (count - len(inputs)))
        return super().init_metadata(parent)  # type: ignore[no-untyped-call]


class App(IPKernelApp):
    def init_iopub(self, context: Any) -> None:
        # By default ZeroMQ drops outputs, and the status that ends a cell, once 1,000 of them are waiting.
        context.sndhwm = 0
        super().init_iopub(context)  # type: ignore[no-untyped-call]


def notebook_module() -> ModuleType:
    """The kernel's own functions, whichever release of the wheel's `scaup` package is installed here, if any."""
    module = ModuleType("scaup", scaup_data.__doc__)
    installed = importlib.util.find_spec("scaup")
    module.__spec__ = importlib.util.spec_from_loader("scaup", None)
    module.__path__ = list((installed and installed.submodule_search_locations) or [])
    vars(module).update({name: getattr(scaup_data, name) for name in [*scaup_data.__all__, "__all__"]})
    return module


def main() -> None:
    scaup = sys.modules["scaup"] = notebook_module()
    app: Any = App.instance(kernel_class=Kernel)
    # IPython's database of past inputs refuses a count that repeats, as it does for the cells of one %run.
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False"])
    shell = app.shell
    shell.push({"scaup": scaup}, interactive=False)
    scaup_magics.install(shell)
    scaup_names.install(shell)
    app.start()


if __name__ == "__main__":
    main()
