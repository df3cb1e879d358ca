"""The toolchain's PostgreSQL, on loopback and in a temporary folder, for tests and benchmarks.

with postgres_server() as server:
    server.sql("CREATE TABLE t AS SELECT 1 AS a")
    run(f"CREATE TEMPORARY VIEW t USING jdbc OPTIONS ({server.options}, dbtable 't')")
"""

import os
import pwd
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
START_SECONDS = 60
PROGRAMS = ["bin/initdb", "bin/postgres"]
# What the server opens, apart from the libraries that it links.
FILES = [
    *PROGRAMS,
    "lib/citext.so",
    "lib/dict_snowball.so",
    "lib/plpgsql.so",
    "lib/utf8_and_iso8859_1.so",
    "share/*.bki",
    "share/*.sample",
    "share/*.sql",
    "share/sql_features.txt",
    "share/extension/citext*",
    "share/extension/plpgsql*",
    "share/timezonesets/*",
    "share/tsearch_data/*",
    "share/zoneinfo/**/*",
]


@dataclass(frozen=True)
class Server:
    toolchain: Path
    port: int
    password: str
    log: Path
    host: str = HOST
    user: str = "graft"
    database: str = "postgres"

    @property
    def url(self) -> str:
        return f"jdbc:postgresql://{self.host}:{self.port}/{self.database}"

    @property
    def options(self) -> str:
        """What goes in `USING jdbc OPTIONS (...)`, beside the table."""
        return f"url '{self.url}', user '{self.user}', password '{self.password}'"

    @property
    def environment(self) -> dict[str, str]:
        """Leads psql, or any other client of libpq, to this server."""
        return {name: value for name, value in os.environ.items() if not name.startswith("PG")} | {
            "PGHOST": self.host,
            "PGPORT": str(self.port),
            "PGUSER": self.user,
            "PGPASSWORD": self.password,
            "PGDATABASE": self.database,
            "PGCLIENTENCODING": "UTF8",
        }

    @property
    def psql(self) -> list[str]:
        """The command, to be run in `environment`."""
        return [str(self.toolchain / "bin/psql"), "-XAtq", "--set=ON_ERROR_STOP=1"]

    def sql(self, script: str) -> str:
        """Runs a psql script, and gives a line for each row, with `|` between its values."""
        done = subprocess.run(
            self.psql, input=script, env=self.environment, capture_output=True, encoding="utf-8"
        )
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return done.stdout.removesuffix("\n")


def find_toolchain() -> Path:
    if folder := os.environ.get("GRAFT_TOOLCHAIN"):
        return Path(folder)
    if program := shutil.which("initdb"):
        return Path(program).parents[1]
    raise RuntimeError("PostgreSQL is not on PATH: add `make -s toolchain`'s bin folder")


def copy_server(toolchain: Path, copy: Path) -> None:
    """Puts the server where another user can run it: the toolchain is in our home folder."""
    programs = [toolchain / name for name in PROGRAMS]
    linked = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=True).stdout
    files = {Path(os.path.normpath(path)) for path in re.findall(r"=> (/.*) \(0x", linked)}
    files.update(file for pattern in FILES for file in toolchain.glob(pattern))
    for file in files:
        if file.is_file() and file.is_relative_to(toolchain):
            target = copy / file.relative_to(toolchain)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)

    # The programs hold their own paths, which conda wrote into them in the same way.
    old, new = bytes(toolchain), bytes(copy)
    if len(new) > len(old):
        raise RuntimeError(f"Set TMPDIR to a shorter path: {copy} must not outgrow {toolchain}")
    for name in PROGRAMS:
        moved = re.sub(
            re.escape(old) + rb"[^\0]*",
            lambda text: text[0].replace(old, new).ljust(len(text[0]), b"\0"),
            (copy / name).read_bytes(),
        )
        (copy / name).write_bytes(moved)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def wait_until_ready(server: Server, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while "ready to accept connections" not in server.log.read_text():
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"PostgreSQL did not start:\n{server.log.read_text()}")
        time.sleep(0.02)


@contextmanager
def postgres_server(settings: Mapping[str, str] | None = None) -> Iterator[Server]:
    """`settings` are the server's, such as {"log_statement": "all"}."""
    toolchain = find_toolchain()
    with tempfile.TemporaryDirectory(prefix="graft-postgres-") as name:
        folder = Path(name)
        server = Server(toolchain, free_port(), secrets.token_hex(12), folder / "log")
        (folder / "password").write_text(server.password)
        launch: dict[str, Any] = {"cwd": folder, "env": {"LC_ALL": "C", "TZ": "GMT"}}
        programs = toolchain / "bin"
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            copy_server(toolchain, folder)
            programs = folder / "bin"
            nobody = pwd.getpwnam("nobody")
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
            launch |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

        create = [str(programs / "initdb"), "--pgdata=data", "--no-sync", "--encoding=UTF8"]
        create += [f"--username={server.user}", "--auth=scram-sha-256", "--pwfile=password"]
        subprocess.run(create, stdout=subprocess.DEVNULL, check=True, **launch)

        chosen = {
            "listen_addresses": HOST,
            "port": str(server.port),
            "unix_socket_directories": "",
            "fsync": "off",
            "jit": "off",
            "log_timezone": "GMT",
            "timezone": "GMT",
            **(settings or {}),
        }
        command = [str(programs / "postgres"), "-D", "data"]
        command += [f"--{key}={value}" for key, value in chosen.items()]
        with server.log.open("ab") as log, subprocess.Popen(command, stderr=log, **launch) as run:
            try:
                wait_until_ready(server, run)
                yield server
            finally:
                run.send_signal(signal.SIGQUIT)
