import itertools
import os
import shutil
import subprocess
import time

from harness import COMMAND, FilesTest, overwrite, table

OLD = ["0|1", "1|2"]
ENDLESS = "SELECT id n FROM range(1000000000000) WHERE id < 100000 OR hash(id, id) = 1"


class Atomicity(FilesTest):
    def reset(self):
        shutil.rmtree(self.folder / "t", ignore_errors=True)
        self.put_rows("t/day=1/a.json", "t/day=2/a.json")

    def break_at_each_step(self, variable, statement, options, new):
        script = table(f"fragile://{self.folder}/t", options=options) + ";" + statement
        outcomes = []
        for step in itertools.count(1):
            self.reset()
            done = subprocess.run(
                [*COMMAND, "--threads", "1", "-e", script],
                env={**os.environ, variable: str(step)},
                capture_output=True,
                check=False,
            )
            outcomes.append(self.read("t"))
            if done.returncode == 0:
                break
            self.assertIn(outcomes[-1], [OLD, new] if variable == "DIE_AT" else [OLD])
            self.sql.run(overwrite("t"))
            self.assertEqual(self.names(), ["t"])
        self.assertGreater(len(outcomes), 5)
        self.assertEqual(outcomes[-1], new)

    def test_a_death_or_failure_at_any_step(self):
        dynamic = "partitionOverwriteMode 'dynamic'"
        for variable, statement, options, new in [
            ("DIE_AT", "INSERT OVERWRITE t SELECT n + 5, day + 1 FROM t", "", ["5|2", "6|3"]),
            ("DIE_AT", "INSERT OVERWRITE t VALUES (5, 2), (6, 3)", dynamic, ["0|1", "5|2", "6|3"]),
            ("FAIL_AT", "INSERT INTO t VALUES (5, 2), (6, 3)", "", [*OLD, "5|2", "6|3"]),
        ]:
            with self.subTest(statement):
                self.break_at_each_step(variable, statement, options, new)

    def test_a_kill_while_rows_are_written(self):
        self.reset()
        before = self.state("t")
        victim = self.session("--threads", "1")
        victim.send(overwrite("t", ENDLESS))
        while not list(self.folder.glob(".t.*/**/part-*")):
            self.assertIsNone(victim.process.poll())
            time.sleep(0.01)
        self.assertEqual(self.read("t"), OLD)
        self.sql.send(overwrite("t", "SELECT sum(day) n FROM json.`t`"))
        self.assertEqual(self.state("t"), before)
        victim.process.kill()
        self.assertNotIn("error", self.sql.answer())
        self.assertEqual(self.read("t"), ["3"])
        self.assertEqual(self.names(), ["t"])

    def test_a_failed_query_leaves_nothing(self):
        self.reset()
        before = self.state()
        for path in ["t", "new"]:
            self.refused(overwrite(path, "SELECT 1 / (id - 50000) n FROM range(60000)"), "DIVIDE")
        self.assertEqual(self.state(), before)
        self.assertEqual(self.names(), ["t"])

    def test_concurrent_writers_lose_nothing_and_readers_see_whole_writes(self):
        self.reset()
        writers = [self.session() for _ in range(3)]
        for writer in writers[:2]:
            writer.run(table("t"))
        writers[2].run(table("t/day=2", "n INT", by=""))
        self.assertEqual(self.read("t"), OLD)
        for _ in range(10):
            writers[0].send("INSERT INTO t VALUES (7, 1), (-7, 2)")
            writers[1].send("INSERT INTO t VALUES (9, 2), (-9, 3)")
            writers[2].send("INSERT INTO t VALUES (0)")
        for _ in range(10):
            for writer in writers:
                self.assertEqual(self.sql.rows("SELECT sum(n) FROM t"), ["1"])
                self.assertNotIn("error", writer.answer())
        self.assertEqual(self.sql.rows("SELECT count(*) FROM t"), ["52"])
        self.assertEqual(self.names(), ["t"])
