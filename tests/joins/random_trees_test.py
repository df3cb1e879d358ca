"""No order that the join graph allows changes an answer or adds an error."""

import os
import random
import unittest

from running import run

TABLES = 6
TYPES = ["", "", "", "LEFT", "LEFT", "LEFT", "LEFT", "RIGHT", "RIGHT", "FULL", "SEMI", "ANTI"]
REJECTING = ["{l} = {r}"] * 8 + ["{l} < {r}", "{l} = {r} AND {m} <> {r}", "{l} = {r} OR {m} = {r}"]
LENIENT = [
    "{l} <=> {r}",
    "coalesce({l}, 1) = {r}",
    "{l} = coalesce({r}, 0)",
    "coalesce({l}, {m}) = {r}",
    "({l} = {r} OR {m} IS NULL)",
    "{l} > 0",
    "{r} > 0",
    "true",
]
FAILING = ["{l} <> {r} AND 6 % ({l} - {r}) = 0", "{l} = {r} AND 6 % {m} = 0"]
FILTERS = [
    "({l} IS NULL OR {m} > 0)",
    "coalesce({l}, 1) >= coalesce({m}, 1)",
    "6 % coalesce({l} - {m} + 2, 1) = 0",
    "(EXISTS (SELECT * FROM t1 s WHERE s.a = {l}) OR {m} = 1)",
    "({l} IN (SELECT b FROM t2)) IS NOT false",
    "coalesce((SELECT s.b FROM t0 s WHERE s.a = {l}), 1) > 0",
]


def table(rng, index):
    """The odd ones have no NULLs, and their columns say so."""
    cells = ["0", "1", "2", "3"] + ([] if index % 2 else ["NULL"])
    rows = ", ".join(f"({rng.choice(cells)}, {rng.choice(cells)})" for _ in range(2 + index))
    values = f"SELECT int(a) a, int(b) b FROM VALUES {rows} v(a, b)"
    return f"CREATE TEMPORARY VIEW t{index} AS {values}"


def tree(rng, names, parts):
    """A FROM clause over these names, and its columns. Adds a query for each join to `parts`."""
    if len(names) == 1:
        a, b = f"{names[0]}a", f"{names[0]}b"
        return f"t{rng.randrange(TABLES)} AS {names[0]}({a}, {b})", [a, b]
    cut = rng.choice([len(names) - 1, rng.randrange(1, len(names))])
    (left, lefts), (right, rights) = (tree(rng, n, parts) for n in (names[:cut], names[cut:]))
    kind = rng.choice(TYPES)
    form = rng.choice(rng.choice([REJECTING] * 6 + [LENIENT] * 3 + [FAILING]))
    on = form.format(l=rng.choice(lefts), m=rng.choice(lefts), r=rng.choice(rights))
    columns = lefts if kind in ("SEMI", "ANTI") else lefts + rights
    text = f"({left} {kind} JOIN {right} ON {on})"
    if rng.random() < 0.2:
        where = rng.choice(FILTERS).format(l=rng.choice(columns), m=rng.choice(columns))
        text = f"(SELECT * FROM {text} WHERE {where})"
    values = ", ".join(f"nvl({column}, 9)" for column in columns)
    parts.append(f"SELECT count(*), sum(hash({values})) FROM {text}")
    return text, columns


def query(rng):
    """Its parts that could fail, and then the whole."""
    parts = []
    tree(rng, [f"r{i}" for i in range(rng.randrange(3, 8))], parts)
    return [part for part in parts[:-1] if "%" in part or "s.b" in part] + parts[-1:]


class RandomTrees(unittest.TestCase):
    def test_every_order_gives_what_the_written_one_does(self):
        rng = random.Random(int(os.environ.get("SEED", "1")))
        tables = [table(rng, index) for index in range(TABLES)]
        queries = [query(rng) for _ in range(400)]
        # Join filters, and joins with an empty side, hide errors that a part has on its own.
        as_written = {"spark.sql.optimizer.excludedRules": "OrderJoins,PlaceJoinFilters"}
        statements = [part for parts in queries for part in parts]
        written = dict(
            zip(statements, run(tables + statements, **as_written)[TABLES:], strict=True)
        )
        errors = {rows for rows in written.values() if isinstance(rows, str)}
        self.assertLessEqual(errors, {"REMAINDER_BY_ZERO", "SCALAR_SUBQUERY_TOO_MANY_ROWS"})
        sound = [q[-1] for q in queries if all(isinstance(written[part], list) for part in q)]
        self.assertGreater(sum(written[sql][0][0] != "0" for sql in sound), 150)

        for enumerator, validate in [("default", "false"), ("random", "true")]:
            settings = {"graft.planner.joinEnumerator": enumerator, "graft.validate": validate}
            for sql, rows in zip(sound, run(tables + sound, **settings)[TABLES:], strict=True):
                self.assertEqual(rows, written[sql], f"{enumerator}: {sql}")
