"""Runs the `graft` command that $GRAFT names on JSON files in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


class JsonCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, content, name="t.json"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run_sql(self, sql, *arguments):
        """The last statement's result, or the first error."""
        command = [os.environ["GRAFT"], "sql", "--format", "json", "--threads", "3", *arguments]
        done = subprocess.run(command, input=sql.encode(), capture_output=True, timeout=120)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        if not done.stdout:
            return {"error": {"message": done.stderr.decode()}}
        return json.loads(done.stdout.splitlines()[-1])

    def view(self, path, schema="", **options):
        given = "".join(f", {key} '{value}'" for key, value in options.items())
        columns = f"({schema})" if schema else ""
        return f"CREATE TEMPORARY VIEW t {columns} USING json OPTIONS (path '{path}'{given});"

    def query(self, content, sql="SELECT * FROM t", schema="", **options):
        return self.run_sql(self.view(self.file(content), schema, **options) + sql)

    def rows(self, *arguments, **options):
        result = self.query(*arguments, **options)
        self.assertNotIn("error", result)
        return result["rows"]

    def message(self, *arguments, **options):
        result = self.query(*arguments, **options)
        self.assertIn("error", result)
        return result["error"]["message"]
