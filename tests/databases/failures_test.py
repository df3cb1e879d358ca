"""Lost connections, time limits, cancellation and passwords."""

import os
import pty
import signal
import subprocess
from select import select

from harness import GRAFT, DatabaseTest, odbc_options, server
from proxy import failing_proxy

ALL_ROWS = "SELECT sum(hash(s)) FROM t"
SLEEPERS = "SELECT count(*) = {} FROM pg_stat_activity WHERE wait_event = 'PgSleep'"


def setUpModule():
    server().sql("""
        CREATE TABLE wide AS SELECT repeat('x', 100) AS s FROM generate_series(1, 5000);
        CREATE TABLE target (s text)""")


def native_options(port=None):
    return server().options.replace(f":{server().port}/", f":{port or server().port}/")


def sleeping(seconds):
    return f"query 'SELECT 1 AS s FROM pg_sleep({seconds})'"


class Console:
    """`graft sql` on a terminal."""

    def __init__(self, home):
        self.terminal, other_end = pty.openpty()
        streams = {"stdin": other_end, "stdout": other_end, "stderr": other_end}
        environment = os.environ | {"HOME": str(home)}
        self.process = subprocess.Popen([GRAFT, "sql"], env=environment, **streams)
        os.close(other_end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def type(self, line):
        os.write(self.terminal, f"{line}\n".encode())

    def shows(self, text):
        shown = b""
        while text.encode() not in shown and select([self.terminal], [], [], 20)[0]:
            shown += os.read(self.terminal, 4096)
        return text.encode() in shown


class Connections(DatabaseTest):
    def begin(self, options, sql=ALL_ROWS):
        graft = self.start()
        if "error" not in (answer := graft.ask(self.view_statement("t", options))):
            graft.send(sql)
            return graft
        self.fail(answer)

    def test_a_lost_one_is_an_error_and_a_slow_query_is_not(self):
        def through(failure, options):
            return options(self.enterContext(failing_proxy(failure))) + ", connectTimeout 2"

        # All wait at once.
        write = "INSERT INTO t SELECT repeat('x', 100) FROM range(20000)"
        lost = [
            self.begin(f"{through(failure, options)}, dbtable '{table}'", sql)
            for failure, options, table, sql in [
                ("drop", native_options, "wide", ALL_ROWS),
                ("drop", native_options, "wide", f"{ALL_ROWS} WHERE s > 'a'"),
                ("drop", native_options, "target", write),
                ("drop", odbc_options, "wide", ALL_ROWS),
                ("hang", native_options, "wide", ALL_ROWS),
                ("hang", native_options, "target", write),
                ("hang all", native_options, "wide", ALL_ROWS),
                ("hang all", odbc_options, "wide", ALL_ROWS),
            ]
        ]
        slow = [
            self.begin(f"{options()}, connectTimeout 2, {sleeping(3.5)}", "FROM t")
            for options in (native_options, odbc_options)
        ]
        limited = {
            limit: self.begin(f"{options()}, {limit} 2, {sleeping(60)}")
            for limit, options in [
                ("queryTimeout", native_options),
                ("socketTimeout", odbc_options),
            ]
        }
        mute = self.enterContext(failing_proxy("hang", after_bytes=0))
        self.fails(
            self.view_statement("t", f"{native_options(mute)}, connectTimeout 1, dbtable 'wide'"),
            "connectTimeout",
        )
        for graft in lost:
            self.assert_error(graft.receive(), "FAILED_JDBC.CONNECTION")
        for graft in slow:
            self.assertEqual(graft.receive()["rows"], [["1"]])
        for limit, graft in limited.items():
            self.assert_error(graft.receive(), limit)
        self.assertEqual(server().sql("SELECT count(*) FROM target"), "0")
        self.wait_for(SLEEPERS.format(0))

    def test_an_interrupt_stops_the_query_in_the_server_too(self):
        for options in native_options, odbc_options:
            console = self.enterContext(Console(self.folder))
            console.type(self.view_statement("t", f"{options()}, {sleeping(60)}") + "; FROM t;")
            self.wait_for(SLEEPERS.format(1))
            console.process.send_signal(signal.SIGINT)
            self.assertTrue(console.shows("CANCEL"))
            self.wait_for(SLEEPERS.format(0))


class Passwords(DatabaseTest):
    def output(self, *arguments):
        done = subprocess.run([GRAFT, *arguments], capture_output=True, text=True)
        return done.stdout + done.stderr

    def logins(self, password):
        place = f"{server().host}:{server().port}/postgres"
        odbc = odbc_options().partition("', ")[0]
        return [
            f"url '{server().url}', user 'graft', password '{password}'",
            f"url '{server().url}?user=graft&password={password}'",
            f"url 'jdbc:postgresql://graft:{password}@{place}'",
            f"{odbc};UID=graft;PWD={password}'",
        ]

    def test_are_in_no_plan_or_trace(self):
        for login in self.logins(server().password):
            view = self.view_statement("t", f"{login}, dbtable 'wide'")
            script = f"{view}; SELECT max(length(s)), count(*) FROM (FROM t LIMIT 3) a"
            shown = self.output("sql", "-e", f"{script}; DESCRIBE EXTENDED t")
            self.assertIn("100", shown)
            for form in "text", "json", "html":
                shown += self.output("explain", "--trace", f"--format={form}", "-e", script)
            self.assertNotIn(server().password, shown)

    def test_are_in_no_error(self):
        secret = "hunter2"
        login = f"url '{server().url}', user 'graft'"
        mistakes = [
            *self.logins(secret),
            *self.logins(f"a/b?c&{secret}%"),
            f"url '{server().url};password={secret}'",
            f"url 'postgresql://graft:{secret}@{server().host}'",
            f"{login}, password {secret}",
            f"{login}, password 'it'{secret}'",
            f"{login} password '{secret}'",
            f"{login}, password, '{secret}'",
            f"{login}, password '{secret}', password '{secret}'",
        ]
        for options in mistakes:
            with self.subTest(options):
                shown = self.output(
                    "sql", "-e", self.view_statement("t", f"{options}, dbtable 'a'")
                )
                self.assertRegex(shown, r"^\[[A-Z_.]+\]")
                self.assertNotIn(secret, shown)

    def test_are_not_shown_where_a_url_is_given_as_a_path(self):
        shown = self.output("sql", f"--table=t={server().url}?password=hunter2", "-e", "FROM t")
        self.assertIn("USING jdbc", shown)
        self.assertNotIn("hunter2", shown)

    def test_are_not_in_the_history(self):
        with Console(self.folder) as console:
            view = self.view_statement("t", f"{self.options}, dbtable 'wide'")
            console.type(f"{view}; SELECT count(*) + 1 FROM t;")
            self.assertTrue(console.shows(" 5001"))
        history = (self.folder / ".graft_history").read_text()
        self.assertIn("count", history)
        self.assertNotIn(server().password, history)
