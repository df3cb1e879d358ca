"""Each statement is all or nothing, whenever it is killed."""

import random
import shutil
import time

from command import CommandTest, Failure

SETUP = [
    "CREATE DATABASE d",
    "CREATE TABLE d.t PARTITIONED BY (p) AS SELECT id, id % 4 p FROM range(20000)",
    "CREATE VIEW d.v AS SELECT id FROM d.t",
]
CHANGES = [
    "CREATE TABLE d.u AS FROM d.t",
    "CREATE OR REPLACE TABLE d.t USING csv AS SELECT -id id, 'x' b FROM d.t",
    "INSERT INTO d.t FROM d.t",
    "INSERT OVERWRITE d.t SELECT id + 1, p FROM d.t",
    "TRUNCATE TABLE d.t PARTITION (p = 1)",
    "ALTER TABLE d.t ADD COLUMNS (n INT DEFAULT 7)",
    "ALTER TABLE d.t RENAME TO u",
    "ALTER VIEW d.v AS SELECT 1 id",
    "DROP TABLE d.t",
    "DROP DATABASE d CASCADE",
]
KILLS = 3


def state(sql):
    seen = sql("SHOW DATABASES")
    for name in "tuv":
        try:
            seen += sql(f"SHOW CREATE TABLE d.{name}")
            seen += sql(f"SELECT count(*), sum(hash(*)) FROM d.{name}")
        except Failure as failure:
            seen.append(str(failure))
    return seen


class Crashes(CommandTest):
    def ready(self):
        """A process on a fresh copy of the model."""
        shutil.rmtree(self.warehouse, ignore_errors=True)
        shutil.copytree(self.folder / "model", self.warehouse)
        sql = self.open()
        sql("FROM d.t LIMIT 1")
        return sql

    def test_a_killed_statement_happened_or_did_not(self):
        self.start("--warehouse", "model")(*SETUP)
        before = state(self.ready())
        chance = random.Random(1)
        for change in CHANGES:
            sql = self.ready()
            start = time.monotonic()
            sql(change)
            duration = time.monotonic() - start
            after = state(sql)
            sql.kill()
            self.assertNotEqual(after, before)
            for kill in range(KILLS):
                sql = self.ready()
                sql.send(change)
                time.sleep(duration * (kill + chance.random()) / KILLS)
                sql.kill()
                sql = self.open()
                self.assertIn(state(sql), [before, after], change)
                self.assertFalse((self.warehouse / ".work").exists())
                sql("CREATE TABLE next (a INT)")
                sql.kill()

    def test_a_failed_statement_changes_nothing(self):
        sql = self.open()
        sql(*SETUP)
        before = state(sql)
        rows = "SELECT 1 DIV (19999 - id) id, p FROM d.t"
        for words in ["CREATE TABLE d.u", "CREATE OR REPLACE TABLE d.t", "INSERT OVERWRITE d.t"]:
            self.assert_fails(sql, f"{words} {rows}", "DIVIDE_BY_ZERO")
        self.assert_fails(sql, "ALTER TABLE d.t ADD COLUMNS (n INT NOT NULL)", "NOT_NULL")
        self.assertEqual(state(sql), before)
        self.assertEqual(state(self.open()), before)
        self.assertFalse((self.warehouse / ".work").exists())
