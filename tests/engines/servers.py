"""Real Spark and Trino servers on loopback, each wanting TLS and a credential, and a link that can be broken."""

import hashlib
import json
import math
import os
import select
import signal
import socket
import ssl
import subprocess
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from harness import free_port

SECRET = "s3cret-for-the-engine"
START_SECONDS = 900


def installed(path):
    """A path in the folder that `make test-engines` fills."""
    return Path(os.environ["ENGINES"], path).resolve()


def get_json(url, **headers):
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=60) as response:
        return json.load(response)


class Server:
    def launch(self, folder, command, ready_text, **environment):
        self.log = folder / "server.log"
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            stdout=self.log.open("w"),
            stderr=subprocess.STDOUT,
            start_new_session=True,
            env={**os.environ, "JAVA_HOME": str(installed("lib/jvm")), **environment},
        )
        deadline = time.monotonic() + START_SECONDS
        while ready_text not in self.log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(self.log.read_text()[-3000:])
            time.sleep(0.5)

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Spark(Server):
    credential = "TOKEN"
    # Spark leaves TLS to a proxy in front of it.
    ends_tls = False
    url = "sc://127.0.0.1:{port}/;use_ssl=true"
    endless = "SELECT max(hash(id)) FROM range(1000000000000000)"

    def __init__(self, folder, _certificate):
        self.port, self._ui_port = free_port(), free_port()
        home = installed("spark/pyspark")
        settings = {
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": self.port,
            "spark.connect.authenticate.token": SECRET,
            "spark.ui.port": self._ui_port,
            "spark.sql.shuffle.partitions": 2,
            "spark.sql.session.timeZone": "UTC",
        }
        command = [home / "bin/spark-submit", "--master", "local[2]", "--driver-memory", "3g"]
        command += [f"--conf={key}={value}" for key, value in settings.items()]
        command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
        self.launch(folder, command, "Spark Connect server started", SPARK_HOME=str(home), SPARK_LOCAL_IP="127.0.0.1")

    @staticmethod
    def numbers(count):
        return f"(SELECT id FROM range({count})) numbers"

    def running(self):
        api = f"http://127.0.0.1:{self._ui_port}/api/v1/applications"
        return len(get_json(f"{api}/{get_json(api)[0]['id']}/jobs?status=running"))


class Trino(Server):
    credential = "PASSWORD"
    ends_tls = True
    url = "trino://analyst@127.0.0.1:{port}/memory/default?tls=true"
    endless = "SELECT max(comment) FROM tpch.sf100000.lineitem"

    def __init__(self, folder, certificate):
        self.port, self._plain_port = free_port(), free_port()
        home = installed("opt/trino-server")
        digest = hashlib.pbkdf2_hmac("sha1", SECRET.encode(), b"salt", 1000, 64)
        (folder / "passwords").write_text(f"analyst:1000:{b'salt'.hex()}:{digest.hex()}\n")
        (folder / "plugin").mkdir()
        for plugin in ("memory", "tpch", "password-authenticators"):
            (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        for name, settings in {
            "catalog/memory": {"connector.name": "memory"},
            "catalog/tpch": {"connector.name": "tpch"},
            "password-authenticator": {"password-authenticator.name": "file", "file.password-file": "passwords"},
            "config": {
                "node.environment": "test",
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
                "discovery.uri": f"http://127.0.0.1:{self._plain_port}",
                "http-server.http.port": self._plain_port,
                "http-server.https.enabled": "true",
                "http-server.https.port": self.port,
                "http-server.https.keystore.path": certificate,
                "http-server.authentication.type": "PASSWORD",
                "http-server.authentication.allow-insecure-over-http": "true",
                "internal-communication.shared-secret": "one-node",
            },
        }.items():
            path = folder / "etc" / f"{name}.properties"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        java = [installed("lib/jvm/bin/java"), "-Xmx3g", "-Djdk.attach.allowAttachSelf=true", "-cp", f"{home}/lib/*"]
        self.launch(folder, [*java, "-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"], "SERVER STARTED")

    @staticmethod
    def numbers(count):
        digits = "UNNEST(sequence(0, 999))"
        ids = f"a * 1000 + b AS id FROM UNNEST(sequence(0, {count // 1000})) x(a), {digits} y(b)"
        return f"(SELECT id FROM (SELECT {ids}) WHERE id < {count}) numbers"

    def running(self):
        return len(
            get_json(f"http://127.0.0.1:{self._plain_port}/v1/query?state=RUNNING", **{"X-Trino-User": "analyst"})
        )


class Link:
    """A proxy to a server. Its state is "up", "down" (it hangs up) or "silent" (it passes nothing on)."""

    def __init__(self, server, certificate):
        self.state = "up"
        # It hangs up on a connection that has passed on so much, as a load balancer might.
        self.cut_after_bytes, self.cuts = math.inf, 0
        self._server = server
        self._sockets = []
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(certificate)
        self._tls.set_alpn_protocols(["h2"])
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def set(self, state):
        self.state = state
        while state != "silent" and self._sockets:
            with suppress(OSError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def close(self):
        self.set("down")
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._server.port)) as far:
            if self.state == "down":
                return
            if not self._server.ends_tls:
                near = self._tls.wrap_socket(near, server_side=True)
            self._sockets += [near, far]
            peers = {near: far, far: near}
            passed = 0
            while passed < self.cut_after_bytes:
                for ready in select.select(list(peers), [], [])[0]:
                    if not (data := ready.recv(1 << 20)):
                        return
                    if self.state == "up":
                        peers[ready].sendall(data)
                        passed += len(data)
            self.cuts += 1
            near.shutdown(socket.SHUT_RDWR)
