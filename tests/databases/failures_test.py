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
            for limit, options in [("queryTimeout", native_options), ("socketTimeout", odbc_options)]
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
            graft = self.begin(f"{options()}, {sleeping(60)}")
            self.wait_for(SLEEPERS.format(1))
            graft.process.send_signal(signal.SIGINT)
            self.assert_error(graft.receive(), "CANCEL")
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
            shown = self.output("sql", "-e", f"EXPLAIN {view}; {script}; DESCRIBE EXTENDED t")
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
                shown = self.output("sql", "-e", self.view_statement("t", f"{options}, dbtable 'a'"))
                self.assertRegex(shown, r"^\[[A-Z_.]+\]")
                self.assertNotIn(secret, shown)

    def test_are_not_in_the_history(self):
        terminal, console = pty.openpty()
        self.addCleanup(os.close, terminal)
        home = os.environ | {"HOME": str(self.folder)}
        streams = {"stdin": console, "stdout": console, "stderr": console}
        with subprocess.Popen([GRAFT, "sql"], env=home, **streams) as process:
            os.close(console)
            view = self.view_statement("t", f"{self.options}, dbtable 'wide'")
            os.write(terminal, f"{view}; SELECT count(*) FROM t;\n".encode())
            shown = b""
            while b" 5000" not in shown and select([terminal], [], [], 10)[0]:
                shown += os.read(terminal, 4096)
            process.kill()
        history = (self.folder / ".graft_history").read_text()
        self.assertIn("count", history)
        self.assertNotIn(server().password, history)
