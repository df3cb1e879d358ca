"""Huge generated queries give the right answers, on a small stack."""

import json
import os
import resource
import subprocess
import unittest

from tools.bench.planning.shapes import SETUP, SHAPES, is_answer, listed, tower

DEEP = 3000


def replies(*statements):
    stack = 512 << 10
    done = subprocess.run(
        [os.environ["GRAFT"], "sql", "--format", "json", "--keep-going"],
        input=";\n".join([*SETUP, *statements]),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (stack, stack)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    lines = done.stdout.splitlines()[len(SETUP) :]
    assert len(lines) == len(statements), f"status {done.returncode} after {len(lines)} replies"
    return [json.loads(line) for line in lines]


def outcome(statement):
    """The one cell of its result, or its error class."""
    [reply] = replies(statement)
    return reply["error"]["class"] if "error" in reply else reply["rows"][0][0]


def nested(start, core, end, levels=DEEP):
    return start * levels + core + end * levels


class Giants(unittest.TestCase):
    def test_every_shape(self):
        cases = [shape.make(max(shape.size // 20, 50)) for shape in SHAPES]
        answers = replies(*(query for query, _ in cases))
        for shape, (_, expected), reply in zip(SHAPES, cases, answers, strict=True):
            with self.subTest(shape.name):
                self.assertTrue(is_answer(reply.get("rows", []), expected), f"{reply!s:.300}")

    def test_deep_towers(self):
        for shape in SHAPES:
            if shape.name in ("nested_selects", "nested_constants", "nested_mixture"):
                query, expected = shape.make(1500)
                rows, plan = replies(query, f"EXPLAIN {query}")
                with self.subTest(shape.name):
                    self.assertTrue(is_answer(rows["rows"], expected))
                    self.assertIn("Physical Plan", plan["rows"][0][0])

    def test_deep_syntax(self):
        self.assertEqual(outcome("SELECT " + nested("(", "1", ")", 50_000)), "1")
        self.assertEqual(outcome("SELECT " + nested("NOT ", "true", "")), "true")
        self.assertEqual(
            outcome("SELECT max(" + nested("if(a < 0, 0, ", "a", ")") + ") FROM t"), "999"
        )
        self.assertEqual(outcome("SELECT count(*) FROM " + nested("(", "t", ")")), "1000")
        self.assertEqual(
            outcome(nested("WITH w AS (", "SELECT 1 a", ") SELECT a + 1 a FROM w", 700)), "701"
        )
        sets = nested("GROUPING SETS (", "()", ")")
        self.assertEqual(outcome(f"SELECT count(*) FROM t GROUP BY {sets}"), "1000")

    def test_an_error_comes_up_from_any_depth(self):
        self.assertEqual(outcome("SELECT " + nested("(", "1 +", ")")), "PARSE_SYNTAX_ERROR")
        cubes = tower(DEEP, "(SELECT a % 2 AS a FROM t)", lambda _: ("a * a AS a", ""))
        self.assertEqual(outcome(f"SELECT sum(1 DIV a) FROM {cubes}"), "DIVIDE_BY_ZERO")

    def test_limits(self):
        self.assertEqual(outcome("SELECT " + "(" * 200_001), "FAILED_TO_PARSE_TOO_COMPLEX")
        self.assertEqual(outcome("SELECT " + nested("(SELECT ", "1", ")")), "QUERY_TOO_COMPLEX")

    def test_long_join_chains(self):
        def links(link, count=150):
            return " ".join(link.format(i=i, before=i - 1) for i in range(1, count))

        chain = "t t0 " + links("JOIN t t{i} ON t{before}.a + 1 = t{i}.a")
        self.assertEqual(outcome(f"SELECT count(*) FROM {chain}"), "851")
        chain = "t t0 " + links("LEFT JOIN t t{i} ON t{before}.a + 1 = t{i}.a")
        self.assertEqual(outcome(f"SELECT count(*) - count(t149.a) FROM {chain}"), "149")
        chain = "t t0 " + links("JOIN t t{i} ON t{i}.a = t140.a")
        self.assertEqual(outcome(f"FROM {chain}"), "UNRESOLVED_COLUMN.WITH_SUGGESTION")
        chain = "t t0 " + links("JOIN t t{i} ON t{i}.a")
        self.assertEqual(outcome(f"FROM {chain}"), outcome("FROM t x JOIN t y ON x.a"))

        chain = "(SELECT 5 x, 1 k) " + links("LEFT JOIN (SELECT {i} v{i}, {i} % 2 k) USING (k)")
        [reply] = replies(f"FROM {chain}")
        self.assertEqual(
            [column["name"] for column in reply["columns"][:4]], ["k", "x", "v1", "v2"]
        )
        self.assertEqual(
            reply["rows"], [["1", "5", *(str(i) if i % 2 else None for i in range(1, 150))]]
        )

    def test_a_view_of_doubling_ctes_is_read_twice(self):
        steps = listed(
            f"c{i + 1} AS (SELECT x.a + y.a AS a, x.b FROM c{i} x JOIN c{i} y USING (b))"
            for i in range(30)
        )
        *_, reply = replies(
            f"CREATE TEMPORARY VIEW v AS WITH c0 AS (FROM t WHERE a < 3), {steps} FROM c30",
            "SELECT max(a), (SELECT count(*) FROM v WHERE b > 0) FROM v",
        )
        self.assertTrue(is_answer(reply["rows"], [2 * 2**30, 2]))

    def test_a_wide_table(self):
        columns = listed(f"a + {i} AS c{i}" for i in range(2000))
        _, reply = replies(
            f"CREATE TABLE w AS SELECT {columns} FROM t WHERE a < 3", "FROM w WHERE c0 = 2"
        )
        self.assertTrue(is_answer(reply["rows"], range(2, 2002)))

    def test_filters_reach_the_bottom_of_a_tall_stack(self):
        stack = tower(40, "t", lambda i: ("a, d + d AS d", f"WHERE a <> {i}"))
        plan = outcome(f"EXPLAIN SELECT * FROM {stack} WHERE a < 77")
        self.assertNotIn("FilterExec", "".join(plan.splitlines()[:-2]))
        self.assertIn("< 77", plan.splitlines()[-1])

    def test_a_guard_in_a_tall_stack_stays_ahead(self):
        ends = {20: "WHERE d > 0", 30: "WHERE 10 DIV a >= 5"}
        stack = tower(40, "t", lambda i: ("a, d + d AS d", ends.get(i, "")))
        self.assertEqual(outcome(f"SELECT count(d) FROM {stack}"), "2")
