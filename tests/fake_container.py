"""Stands in for podman or docker. It records each command line, and gives `run` its mounts through bubblewrap."""

import csv
import json
import os
import sys
from itertools import pairwise
from pathlib import Path

log, bwrap, *args = sys.argv[1:]
with Path(log).open("a") as file:
    print(json.dumps(args), file=file)

if args[:2] == ["image", "inspect"]:
    if args[-1] == "absent":
        sys.exit("no such image")
    print("sha256:" + "ab" * 32)
elif args[0] == "run":
    command = [bwrap, "--unshare-all", "--as-pid-1", "--new-session", "--clearenv", "--setenv", "PATH", "/usr/bin:/bin"]
    command += ["--dev", "/dev", "--tmpfs", "/tmp"]
    for path in ("/usr", "/bin", "/lib", "/lib64"):
        command += ["--ro-bind-try", path, path]
    for flag, value in pairwise(args):
        if flag == "--mount":
            mount = dict(field.split("=", 1) for field in next(csv.reader([value])))
            command += ["--ro-bind" if mount["readonly"] == "true" else "--bind", mount["source"], mount["target"]]
    program, _image, *words = args[args.index("--entrypoint") + 1 :]
    # Like a real container, it does not die with this client.
    os.execv(bwrap, [*command, "--chdir", args[args.index("--workdir") + 1], program, *words])
