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

import model_source
from model_source import NoModelError, cache, end_of, say

# Apache-2.0, from its own publisher, trained to call tools, and small enough for a laptop with 8 GB.
DEFAULT_MODEL = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"
# Also Apache-2.0. It is made from its publisher's files where a mirror of the hub holds no GGUF.
CONVERTED_MODEL = "HuggingFaceTB/SmolLM3-3B"
CONVERTED_FILES = [
    "config.json",
    "generation_config.json",
    "chat_template.jinja",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "model.safetensors.index.json",
    "model-00001-of-00002.safetensors",
    "model-00002-of-00002.safetensors",
]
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
            shown = 0
            while block := response.read(1 << 20):
                file.write(block)
                if size > len(block) and (tenths := 10 * file.tell() // size) > shown:
                    shown = tenths
                    say(f"  {tenths}0%")
            if file.tell() < size:
                raise NoModelError(f"The download of {url} broke off.")
        return partial.rename(target)
    except (OSError, HTTPException) as error:
        raise NoModelError(f"Cannot fetch {url}: {error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def from_hub(repository: str, name: str) -> Path:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    return download(f"{hub}/{repository}/resolve/main/{name}", cache() / "models" / repository / name)


def find_weights(model: str) -> Path:
    if (path := Path(model).expanduser()).is_file():
        return path
    parts = model.split("/")
    if len(parts) < 3 or not model.endswith(".gguf") or {"", ".", "..", "~"} & set(parts):
        sys.exit(f"MODEL={model} is not none, a GGUF file, or OWNER/REPOSITORY/FILE.gguf on Hugging Face.")
    return from_hub("/".join(parts[:2]), "/".join(parts[2:]))


def default_weights() -> Path:
    converted = cache() / "models" / f"{CONVERTED_MODEL}-{model_source.QUANTISATION}.gguf"
    if converted.exists():
        return converted
    try:
        return find_weights(DEFAULT_MODEL)
    except NoModelError as error:
        say(f"{error}\nTrying {CONVERTED_MODEL} instead. It must be converted, which needs 20 GB of disk for a while.")
    files = [from_hub(CONVERTED_MODEL, name) for name in CONVERTED_FILES]
    model_source.convert(files[0].parent, converted)
    shutil.rmtree(files[0].parent)
    return converted


def find_server() -> Path:
    if found := shutil.which("llama-server"):
        return Path(found)
    try:
        return released_server()
    except NoModelError as error:
        say(str(error))
    return model_source.program("llama-server")


def released_server() -> Path:
    build = LLAMA_BUILDS.get((platform.system(), platform.machine()))
    if build is None:
        raise NoModelError("llama.cpp has no ready-made build for this machine.")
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
    raise NoModelError(f"llama-server did not start. {end_of(log)}")


@contextmanager
def serve(weights: Path) -> Iterator[dict[str, str]]:
    """Give the variables that name the model to scaup."""
    port, log = free_port(), cache() / "llama-server.log"
    command = [str(find_server()), "--model", str(weights), "--host", "127.0.0.1", "--port", str(port)]
    # One slot keeps the conversation in the prompt cache. On a CPU, thinking takes minutes for each answer.
    command += ["--ctx-size", "16384", "--parallel", "1", "--jinja", "--reasoning", "off"]
    # A small model that rambles would otherwise go on until its window is full.
    command += ["--n-predict", "2000"]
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
    say("Getting a language model. Press Ctrl-C to stop; MODEL=none does without one.")
    try:
        with serve(find_weights(model) if model else default_weights()) as variables:
            return run(command, variables)
    except NoModelError as error:
        say(f"{error}\nThere is no language model. docs/models.md shows how to name one.")
        return NO_MODEL_STATUS
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
