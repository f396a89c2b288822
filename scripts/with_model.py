"""Run a command with a language model at hand: with_model.py COMMAND [ARGUMENT]...

A configured or running model is used as it is. Failing that, this fetches a small one and serves it
on loopback until the command ends. MODEL overrides the choice: `none`, the path of a GGUF file, or
OWNER/REPOSITORY/FILE.gguf on Hugging Face. The exit status is the command's, or 69 if there is no model.
"""

from __future__ import annotations

import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path

# Apache-2.0, from its own publisher, trained to call tools, and small enough for a laptop with 8 GB.
DEFAULT_MODEL = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"
LLAMA_RELEASE = "b9222"
LLAMA_DOWNLOADS = f"https://github.com/ggml-org/llama.cpp/releases/download/{LLAMA_RELEASE}"
LLAMA_BUILDS = {
    ("Linux", "x86_64"): "ubuntu-x64",
    ("Linux", "aarch64"): "ubuntu-arm64",
    ("Darwin", "arm64"): "macos-arm64",
    ("Darwin", "x86_64"): "macos-x64",
}
START_SECONDS = 600
NO_MODEL_STATUS = 69


class NoModelError(Exception):
    """A model could not be fetched or started."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def cache() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scaup"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def scaup_lacks_model() -> bool:
    """A model that is configured but broken counts as one, so that its own error is seen."""
    doctor = subprocess.run([os.environ.get("SCAUP_BIN", "scaup"), "doctor"], capture_output=True, text=True)
    return any(line.split()[:2] == ["missing", "model"] for line in doctor.stdout.splitlines())


def download(url: str, target: Path) -> Path:
    """Fetch url unless target exists. Only a whole file gets that name."""
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".part")
    try:
        with urllib.request.urlopen(url, timeout=60) as response, partial.open("wb") as file:
            size = int(response.headers.get("Content-Length", 0))
            say(f"Fetching {target.name} ({size / 1e6:,.0f} MB) into {target.parent}.")
            say("Press Ctrl-C to stop; MODEL=none does without a model.")
            shown = 0
            while block := response.read(1 << 20):
                file.write(block)
                if size and (tenths := 10 * file.tell() // size) > shown:
                    shown = tenths
                    say(f"  {tenths}0%")
            if file.tell() < size:
                raise NoModelError(f"The download of {url} broke off.")
        return partial.rename(target)
    except (OSError, HTTPException) as error:
        raise NoModelError(f"Cannot fetch {url}: {error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def find_weights(model: str) -> Path:
    if (path := Path(model).expanduser()).is_file():
        return path
    parts = model.split("/")
    if len(parts) < 3 or not model.endswith(".gguf") or {"", ".", "..", "~"} & set(parts):
        sys.exit(f"MODEL={model} is not none, a GGUF file, or OWNER/REPOSITORY/FILE.gguf on Hugging Face.")
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return download("/".join([hub, *parts[:2], "resolve/main", *parts[2:]]), cache() / "models" / model)


def find_server() -> Path:
    if found := shutil.which("llama-server"):
        return Path(found)
    build = LLAMA_BUILDS.get((platform.system(), platform.machine()))
    if build is None:
        raise NoModelError("llama.cpp has no build for this machine. Put a llama-server on PATH.")
    name = f"llama-{LLAMA_RELEASE}-bin-{build}.tar.gz"
    archive = download(f"{LLAMA_DOWNLOADS}/{name}", cache() / name)
    subprocess.run(["tar", "-xzf", archive, "-C", cache()], check=True)
    return cache() / f"llama-{LLAMA_RELEASE}" / "llama-server"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until_ready(server: subprocess.Popen[bytes], address: str, log: Path) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{address}/health", timeout=5):
            return
        time.sleep(0.2)
    last_lines = "\n".join(log.read_text(errors="replace").splitlines()[-5:])
    raise NoModelError(f"llama-server did not start. Its log, {log}, ends:\n{last_lines}")


@contextmanager
def serve(weights: Path) -> Iterator[dict[str, str]]:
    """Give the variables that name the model to scaup."""
    port, log = free_port(), cache() / "llama-server.log"
    command = [str(find_server()), "--model", str(weights), "--host", "127.0.0.1", "--port", str(port)]
    # One slot keeps the conversation in the prompt cache. On a CPU, thinking takes minutes for each answer.
    command += ["--ctx-size", "16384", "--parallel", "1", "--jinja", "--reasoning", "off"]
    say(f"Starting {weights.stem}.")
    with log.open("wb") as output:
        # In a session of its own, it outlives a Ctrl-C that Jupyter asks about and the user takes back.
        server = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        address = f"http://127.0.0.1:{port}"
        wait_until_ready(server, address, log)
        yield {"SCAUP_BASE_URL": f"{address}/v1", "SCAUP_MODEL": weights.stem, "SCAUP_API_KEY": ""}
    finally:
        server.kill()
        server.wait()


def run(command: list[str], variables: dict[str, str]) -> int:
    with subprocess.Popen(command, env={**os.environ, **variables}) as child:
        # The terminal sends Ctrl-C to the command too, which decides what it means.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for ending in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda *_: child.terminate())
        return child.wait()


def main(command: list[str]) -> int:
    model = os.environ.get("MODEL", "")
    if not command:
        sys.exit(__doc__)
    if model == "none" or not (model or scaup_lacks_model()):
        return run(command, {})
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        with serve(find_weights(model or DEFAULT_MODEL)) as variables:
            return run(command, variables)
    except NoModelError as error:
        say(f"{error}\nThere is no language model. docs/models.md shows how to name one.")
        return NO_MODEL_STATUS
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
