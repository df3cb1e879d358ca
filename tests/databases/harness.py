"""A PostgreSQL server for all the tests, and a `graft sql` for each."""

import atexit
import functools
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tools.postgres_server import postgres_server

GRAFT = os.environ.get("GRAFT", "build/bin/graft")
NO_PUSHDOWN = ", ".join(
    f"pushDown{what} 'false'" for what in ["Predicate", "Aggregate", "Limit", "Join"]
)


@functools.cache
def server():
    stack = ExitStack()
    started = stack.enter_context(postgres_server({"log_statement": "all", "log_line_prefix": ""}))
    atexit.register(stack.close)
    # Each query logs in anew.
    started.sql(f"SET scram_iterations = 1; ALTER ROLE graft PASSWORD '{started.password}'")
    return started


def odbc_options(port=None):
    address = f"Server={server().host};Port={port or server().port};Database={server().database}"
    login = f"user '{server().user}', password '{server().password}'"
    return f"url 'jdbc:odbc:Driver=PostgreSQL Unicode;{address};CommLog=0', {login}"


def received_by_server(action):
    """The queries for rows that the server logged during `action`, each with its parameters."""
    start = server().log.stat().st_size
    action()
    log = server().log.read_bytes()[start:].decode()
    found = re.findall(r"execute <unnamed>: (.*)\n(?:DETAIL:  Parameters: (.*)\n)?", log)
    return [f"{sql} -- {values}" if values else sql for sql, values in found]


class Graft:
    def __init__(self, *arguments):
        command = [GRAFT, "sql", "--format=json", "--keep-going", "--threads=2", *arguments]
        self.process = subprocess.Popen(
            [*command, "--set=spark.sql.session.timeZone=UTC"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def close(self):
        self.process.kill()
        self.process.communicate()

    def send(self, sql):
        print(sql, ";", file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, sql):
        self.send(sql)
        return self.receive()


class DatabaseTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.graft = self.start()

    def start(self, *arguments):
        graft = Graft(*arguments)
        self.addCleanup(graft.close)
        return graft

    @property
    def options(self):
        return server().options

    def view_statement(self, name, options):
        return f"CREATE OR REPLACE TEMPORARY VIEW {name} USING jdbc OPTIONS ({options})"

    def view(self, name, table=None, more=""):
        options = f"{self.options}, dbtable '{table or name}'{more and ', '}{more}"
        self.rows(self.view_statement(name, options))

    def answer(self, sql):
        answer = self.graft.ask(sql)
        self.assertNotIn("error", answer, sql)
        return answer

    def rows(self, sql):
        return self.answer(sql)["rows"]

    def types(self, table):
        return [column["type"] for column in self.answer(f"FROM {table} LIMIT 0")["columns"]]

    def assert_error(self, answer, *parts):
        self.assertIn("error", answer)
        text = "{class} {message}".format_map(answer["error"])
        for part in parts:
            self.assertIn(part, text)
        return text

    def fails(self, sql, *parts):
        return self.assert_error(self.graft.ask(sql), *parts)

    @contextmanager
    def holding(self, lock):
        """Holds what a statement locks, on a connection of its own."""
        with subprocess.Popen(
            server().psql, env=server().environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as psql:
            psql.stdin.write(f"{lock};\n".encode())
            psql.stdin.flush()
            psql.stdout.readline()
            yield

    def wait_for(self, condition):
        deadline = time.monotonic() + 20
        while server().sql(condition) != "t":
            if time.monotonic() > deadline:
                self.fail(f"Never true: {condition}")

    def is_taken_over(self, sql):
        """Whether the database runs all of the query's filters, joins, groups and limits."""
        plan = self.rows(f"EXPLAIN {sql}")[0][0]
        operators = re.findall(r"^\W*(\w+Exec)", plan, re.MULTILINE)
        self.assertTrue(operators, plan)
        return set(operators) <= {"TakeOverExec", "ScanExec", "ProjectExec"}

    def compare_pushdown(self, tables, pushed, kept):
        """Each query has the same answer with and without pushdown."""
        answers = []
        for more in NO_PUSHDOWN, "":
            for table in tables:
                self.view(table, more=more)
            answers.append({sql: self.answer(sql) for sql in pushed + kept})
        for sql in pushed + kept:
            with self.subTest(sql):
                plain, fast = (found[sql] for found in answers)
                if "ORDER BY" not in sql:
                    plain["rows"].sort(key=repr)
                    fast["rows"].sort(key=repr)
                self.assertEqual(fast, plain)
                self.assertEqual(self.is_taken_over(sql), sql in pushed)
