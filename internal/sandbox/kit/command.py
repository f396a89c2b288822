#!/usr/bin/env -S python3 -I -S
"""Each of the kernel's commands inside the sandbox. It sends its own name, arguments and input over the socket."""

import json
import socket
import sys


def main() -> int:
    name, arguments = sys.argv[0].rpartition("/")[2], sys.argv[1:]
    # A command that has its text leaves stdin to the loop around it. Only llm takes both.
    has_text = name != "llm" and any(word != "--no-header" for word in arguments)
    stdin = "" if has_text else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    request = json.dumps({"name": name, "args": arguments, "stdin": stdin}, ensure_ascii=False)
    try:
        with socket.socket(socket.AF_UNIX) as kernel:
            kernel.connect("/scaup/socket")
            kernel.sendall(request.encode("utf-8", "replace"))
            kernel.shutdown(socket.SHUT_WR)
            reply = json.load(kernel.makefile("rb"))
    except (OSError, ValueError) as error:
        reply = {"stdout": "", "error": f"the kernel cannot be reached: {error}"}
    if reply["error"]:
        print(f"{name}: {reply['error']}", file=sys.stderr)
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            stdout.write(reply["stdout"].encode())
    except BrokenPipeError:
        pass  # The reader, such as head, has all that it wants.
    return 1 if reply["error"] else 0


sys.exit(main())
