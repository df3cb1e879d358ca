"""Drives the `graft` command in a folder that belongs to one test."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

COMMAND = [os.environ["GRAFT"], "sql", "--format", "json", "--plugin", os.environ["PLUGIN"]]
COMMAND += ["--set", "spark.sql.session.timeZone=UTC"]
NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__"


def view(path, options="", columns="", using="json"):
    more = f", {options}" if options else ""
    return f"CREATE OR REPLACE TEMP VIEW t {columns} USING {using} OPTIONS (path '{path}'{more})"


def table(path, columns="n INT, day INT", by="day", options="", using="json", name="t"):
    more = f", {options}" if options else ""
    partitions = f"PARTITIONED BY ({by})" if by else ""
    return (
        f"CREATE TABLE {name} ({columns}) USING {using} OPTIONS (path '{path}'{more}) {partitions}"
    )


def overwrite(path, query="SELECT 1 n", using="json"):
    return f"INSERT OVERWRITE DIRECTORY '{path}' USING {using} {query}"


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


class Session:
    def __init__(self, folder, *arguments):
        self.process = subprocess.Popen(
            [*COMMAND, "--keep-going", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            text=True,
            preexec_fn=few_descriptors,
        )

    def send(self, statement):
        self.process.stdin.write(statement + ";\n")
        self.process.stdin.flush()

    def answer(self):
        return json.loads(self.process.stdout.readline())

    def run(self, *statements):
        """The last one's result. None may fail."""
        for statement in statements:
            self.send(statement)
            result = self.answer()
            assert "error" not in result, (statement, result)
        return result

    def rows(self, *statements):
        """Each row as one string."""
        rows = self.run(*statements)["rows"]
        return ["|".join("NULL" if cell is None else cell for cell in row) for row in rows]

    def columns(self, *statements):
        columns = self.run(*statements, "SELECT * FROM t LIMIT 0")["columns"]
        return ", ".join(f"{column['name']} {column['type']}" for column in columns)

    def close(self):
        self.process.kill()
        self.process.communicate()


class FilesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.sql = self.session()

    def session(self, *arguments):
        session = Session(self.folder, *arguments)
        self.addCleanup(session.close)
        return session

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def put_rows(self, *names):
        """Each file gets one row, whose `n` is its place among the names."""
        for n, name in enumerate(names):
            self.put(name, json.dumps({"n": n}) + "\n")

    def read(self, path, options="", columns="", using="json"):
        return self.sql.rows(view(path, options, columns, using), "SELECT * FROM t ORDER BY ALL")

    def names(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def state(self, folder="."):
        """The inode and the bytes of each file."""
        root = self.folder / folder
        files = (path for path in root.rglob("*") if path.is_file())
        return {str(f.relative_to(root)): (f.stat().st_ino, f.read_bytes()) for f in files}

    def refused(self, statement, error_class, *words):
        self.sql.send(statement)
        result = self.sql.answer()
        self.assertIn("error", result, statement)
        self.assertTrue(result["error"]["class"].startswith(error_class), result)
        for word in words:
            self.assertIn(word, result["error"]["message"])
