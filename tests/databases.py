"""Real PostgreSQL and MariaDB servers on loopback, each with TLS, a database shop, and a user ana with a password."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from harness import TIMEOUT, free_port, needs

PASSWORD = "s3cret/p@ss"
ESCAPED_PASSWORD = "s3cret%2Fp%40ss"


def program(name: str) -> str:
    """Find one of a server's programs, which Debian puts outside the PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), Path("/usr/sbin")]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or needs(name)


def make_certificate(folder: Path) -> Path:
    """Return one PEM file with a key and its certificate for 127.0.0.1."""
    key, certificate, both = folder / "key.pem", folder / "certificate.pem", folder / "both.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    command = [needs("openssl"), *options.split(), "-keyout", str(key), "-out", str(certificate)]
    subprocess.run(command, check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    both.chmod(0o600)
    return both


class Database:
    scheme: str
    stop_signal: signal.Signals

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"{self.scheme}://ana@127.0.0.1:{self.port}/shop"
        # PostgreSQL refuses to run as root, and no other user may enter pytest's folders.
        self.folder = Path(tempfile.mkdtemp(prefix="scaup-database-"))
        self._user = "nobody" if os.geteuid() == 0 else None
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self.certificate = make_certificate(self.folder)
            for path in (self.folder, self.certificate) if self._user else ():
                shutil.chown(path, self._user)
            self.start()
        except BaseException:
            self.stop()
            raise

    def start(self) -> None:
        raise NotImplementedError

    def admin(self, sql: str) -> str:
        """Run SQL in shop through the server's own client, as its administrator."""
        raise NotImplementedError

    def run(self, *command: str) -> str:
        environment = {"PATH": os.environ["PATH"]}
        done = subprocess.run(
            command, cwd=self.folder, user=self._user, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def launch(self, command: list[str], ready_text: str) -> None:
        log = self.folder / "server.log"
        with log.open("w") as out:
            self._process = subprocess.Popen(command, cwd=self.folder, user=self._user, env={}, stdout=out, stderr=out)
        deadline = time.monotonic() + TIMEOUT
        while ready_text not in log.read_text():
            assert self._process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)

    def crash(self) -> None:
        """Kill the server with all of its processes."""
        assert self._process
        server = psutil.Process(self._process.pid)
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def stop(self) -> None:
        if self._process:
            self._process.send_signal(self.stop_signal)
            self._process.wait()
        shutil.rmtree(self.folder)


class PostgreSQL(Database):
    scheme = "postgresql"
    stop_signal = signal.SIGQUIT
    endless = "SELECT pg_sleep(1000)"

    def start(self) -> None:
        options = "-D data -U admin -E UTF8 --locale C --no-sync --auth-local trust --auth-host scram-sha-256"
        self.run(program("initdb"), *options.split())
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": self.folder,
            "fsync": "off",
            "timezone": "UTC",
            "ssl": "on",
            "ssl_cert_file": self.certificate,
            "ssl_key_file": self.certificate,
        }
        flags = [f"--{key}={value}" for key, value in settings.items()]
        self.launch([program("postgres"), "-D", "data", *flags], "ready to accept connections")
        self.admin(f"CREATE ROLE ana LOGIN PASSWORD '{PASSWORD}'", "postgres")
        self.admin("CREATE DATABASE shop OWNER ana", "postgres")

    def admin(self, sql: str, database: str = "shop") -> str:
        return self.run(program("psql"), "-XAtq", f"-h{self.folder}", f"-p{self.port}", "-Uadmin", "-c", sql, database)

    @staticmethod
    def numbers(count: int) -> str:
        return f"(SELECT generate_series(0, {count} - 1)::bigint AS id) numbers"

    def running(self) -> int:
        return int(self.admin("SELECT count(*) FROM pg_stat_activity WHERE usename = 'ana' AND state = 'active'"))

    def end_sessions(self) -> None:
        self.admin("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'ana'")


class MariaDB(Database):
    scheme = "mysql"
    stop_signal = signal.SIGKILL
    endless = "SELECT sleep(1000)"

    def start(self) -> None:
        self.socket = self.folder / "socket"
        options = ["--no-defaults", f"--datadir={self.folder}/data", "--innodb-log-file-size=8M", "--skip-name-resolve"]
        self.run(program("mariadb-install-db"), *options, "--auth-root-authentication-method=normal", "--skip-test-db")
        options += ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.socket}"]
        options += [f"--ssl-cert={self.certificate}", f"--ssl-key={self.certificate}", "--secure-file-priv="]
        self.launch([program("mariadbd"), *options], "ready for connections")
        self.admin(
            f"CREATE DATABASE shop CHARSET utf8mb4; CREATE USER ana IDENTIFIED BY '{PASSWORD}';"
            "GRANT ALL ON shop.* TO ana; GRANT FILE ON *.* TO ana",
            "mysql",
        )

    def admin(self, sql: str, database: str = "shop") -> str:
        return self.run(program("mariadb"), "--no-defaults", f"-S{self.socket}", "-uroot", "-NB", "-e", sql, database)

    @staticmethod
    def numbers(count: int) -> str:
        return f"(SELECT CAST(seq AS SIGNED) AS id FROM seq_0_to_{count - 1}) numbers"

    def _sessions(self, condition: str) -> list[str]:
        return self.admin(f"SELECT id FROM information_schema.processlist WHERE user = 'ana' AND {condition}").split()

    def running(self) -> int:
        return len(self._sessions("command <> 'Sleep'"))

    def end_sessions(self) -> None:
        while sessions := self._sessions("true"):
            self.admin(f"DELIMITER $\nBEGIN NOT ATOMIC DECLARE EXIT HANDLER FOR 1094 DO 1; KILL {sessions[0]}; END")
