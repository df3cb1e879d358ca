"""Drives `graft sql` as a user would, in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

GRAFT = os.environ["GRAFT"]


class Failure(Exception):
    pass


class Graft:
    """One running command."""

    def __init__(self, *arguments, cwd, env=None):
        self.process = subprocess.Popen(
            [GRAFT, "sql", "--format", "json", "--keep-going", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=cwd,
            env=os.environ | {"TZ": "UTC"} | (env or {}),
        )

    def send(self, statement):
        self.process.stdin.write(statement + ";\n")
        self.process.stdin.flush()

    def receive(self):
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise Failure("[{class}] {message}".format_map(reply["error"]))
        return reply["rows"]

    def __call__(self, *statements):
        """The rows of the last statement, with `|` between cells."""
        for statement in statements:
            self.send(statement)
            rows = self.receive()
        return ["|".join("NULL" if cell is None else cell for cell in row) for row in rows]

    def kill(self):
        self.process.kill()
        self.process.communicate()


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.warehouse = self.folder / "warehouse"

    def start(self, *arguments, cwd=None, env=None):
        graft = Graft(*arguments, cwd=cwd or self.folder, env=env)
        self.addCleanup(graft.kill)
        return graft

    def open(self, **how):
        return self.start("--warehouse", self.warehouse, **how)

    def assert_rows(self, graft, query, *rows):
        self.assertCountEqual(graft(query), rows)

    def assert_fails(self, graft, statement, message):
        with self.assertRaisesRegex(Failure, message):
            graft(statement)


def files_in(folder):
    """The bytes of each file, by its path within the folder."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}
