"""Graphs of any size get a plan without cross products, whatever order they are written in."""

import itertools
import random
import unittest

from running import plan_text, run

# With two rows of NULLs they have no keys, so the optimizer leaves every self-join to the search.
TABLES = [
    f"CREATE TABLE t{i} AS SELECT id a, id b, id % 5 c FROM range({20 + 10 * i}) "
    "UNION ALL SELECT NULL, NULL, NULL FROM range(2)"
    for i in range(4)
]
SHAPES = {
    "chain": lambda n: [f"r{i}.b = r{i + 1}.a" for i in range(n - 1)],
    "cycle": lambda n: [f"r{i}.b = r{(i + 1) % n}.a" for i in range(n)],
    "star": lambda n: [f"r0.a + {i % 20} - {i % 20} = r{i}.b" for i in range(1, n)],
    "one key": lambda n: [f"r{i // 2}.a = r{i}.a" for i in range(1, n)],
    "clique": lambda n: [f"r{i}.a = r{j}.b" for i, j in itertools.combinations(range(n), 2)],
}


def query(shape, count, rng=None):
    tables = [f"t{i * i % 7 % 4} r{i}" for i in range(count)]
    conjuncts = SHAPES[shape](count)
    if rng:
        rng.shuffle(tables)
        rng.shuffle(conjuncts)
    return f"SELECT count(*) FROM {', '.join(tables)} WHERE {' AND '.join(conjuncts)}"


def results(statements):
    return run(TABLES + statements)[len(TABLES) :]


class LargeGraphs(unittest.TestCase):
    def test_each_join_has_a_key(self):
        for shape in SHAPES:
            count = 30 if shape == "clique" else 150
            with self.subTest(shape):
                rows, plan = results([query(shape, count), "EXPLAIN " + query(shape, count)])
                self.assertEqual(rows, [["20"]])
                self.assertEqual(plan_text(plan).count("keys="), count - 1)

    def test_a_long_chain_of_left_joins(self):
        joins = "".join(f" LEFT JOIN t{i % 4} r{i} ON r{i - 1}.b = r{i}.a" for i in range(1, 200))
        sql = f"SELECT count(*), count(r199.c) FROM t3 r0{joins}"
        self.assertEqual(results([sql]), [[["52", "20"]]])

    def test_the_written_order_changes_nothing(self):
        rng = random.Random(1)
        for shape, count in itertools.product(["chain", "cycle", "one key"], [4, 9, 40]):
            with self.subTest(shape=shape, count=count):
                plans = results(["EXPLAIN " + query(shape, count, rng) for _ in range(4)])
                self.assertEqual(len({plan_text(plan) for plan in plans}), 1)
