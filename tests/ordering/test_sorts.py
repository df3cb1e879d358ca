"""Sorts and windows over enough rows for several buckets, against Python's stable sort."""

import itertools
import math
import random
import tempfile
import unittest
from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from harness import answers

ROWS = 140_000


def make_columns():
    rng = random.Random(7)

    def drawn(values):
        return rng.choices(values, k=ROWS)

    texts = ["", "a", "a\0", "é", "x" * 7, "x" * 8, "x" * 14, "x" * 15, None]
    texts += [
        f"https://example.org/{rng.randrange(10 ** rng.randrange(12))}" for _ in range(50_000)
    ]
    reals = [0.0, -0.0, math.nan, math.inf, -math.inf, None] * 300
    return {
        "id": list(range(ROWS)),
        "few": drawn([None, -1, 0, 1]),
        "many": drawn(range(3000)),
        "big": drawn([-(2**63), 2**63 - 1] + [rng.getrandbits(64) - 2**63 for _ in range(50_000)]),
        "real": drawn(reals + [rng.gauss(0, 1e6) for _ in range(20_000)]),
        "wide": drawn([None] + [Decimal(rng.getrandbits(80) - 2**79) for _ in range(999)]),
        "word": drawn(["pear", "fig", None, "a much longer word"]),
        "text": drawn(texts[:9] * 500 + texts),
        "list": drawn([None, [], [1], [1, 2], [2], [0, 5, 5]]),
    }


COLUMNS = make_columns()


def comparable(value):
    if isinstance(value, float):
        return (1, 0.0) if math.isnan(value) else (0, value)
    return value.encode() if isinstance(value, str) else value


def in_order(order):
    """The ids under `a, b DESC, c NULLS LAST`."""
    ids = COLUMNS["id"]
    for key in reversed(order.split(", ")):
        values = COLUMNS[key.split()[0]]
        descends = "DESC" in key
        nulls = [i for i in ids if values[i] is None]
        rest = [i for i in ids if values[i] is not None]
        rest.sort(key=lambda i, values=values: comparable(values[i]), reverse=descends)
        nulls_last = "LAST" in key or (descends and "FIRST" not in key)
        ids = rest + nulls if nulls_last else nulls + rest
    return ids


def partitions(key, order):
    groups = itertools.groupby(in_order(f"{key}, {order}"), COLUMNS[key].__getitem__)
    return [list(ids) for _, ids in groups]


def ranks(function, ids, values):
    rank = dense = 0
    for place, row in enumerate(ids, 1):
        if place == 1 or values[row] != values[ids[place - 2]]:
            rank, dense = place, dense + 1
        yield row, {"row_number": place, "rank": rank, "dense_rank": dense}[function]


class Sorts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.path = cls.enterClassContext(tempfile.TemporaryDirectory()) + "/t.parquet"
        pq.write_table(pa.table(COLUMNS), cls.path, row_group_size=20_000)

    def check(self, expected):
        """Each query gives one column of integers. They run on the file, and on its cache."""
        queries = list(expected)
        results = answers([*queries, "CACHE TABLE t", *queries], t=self.path)
        del results[len(queries)]
        for (query, wanted), rows in zip([*expected.items()] * 2, results, strict=True):
            self.assertTrue([int(x) for (x,) in rows] == wanted, query)

    def test_sorts_and_their_first_rows(self):
        expected = {}
        for order in [
            "big DESC",
            "real",
            "real DESC NULLS FIRST, few",
            "text NULLS LAST",
            "word DESC, few, text DESC",
            "wide DESC, many",
            "list DESC, many",
            "id DESC",
        ]:
            ids = in_order(order)
            expected[f"SELECT id FROM t ORDER BY {order} OFFSET 1"] = ids[1:]
            for count in (1, 700, 40_000):
                expected[f"SELECT id FROM t ORDER BY {order} LIMIT {count}"] = ids[:count]
        self.check(expected)

    def test_ranks_and_the_first_of_each_partition(self):
        expected = {}
        for key, order, function in [
            ("few", "many DESC", "rank"),
            ("word", "text", "dense_rank"),
            ("many", "few", "row_number"),
            ("text", "big", "row_number"),
        ]:
            values = COLUMNS[order.split()[0]]
            rows = sorted(r for ids in partitions(key, order) for r in ranks(function, ids, values))
            call = f"{function}() OVER (PARTITION BY {key} ORDER BY {order})"
            ranked = f"(SELECT id, {call} AS r FROM t)"
            expected[f"SELECT r FROM {ranked} ORDER BY id OFFSET 1"] = [r for _, r in rows[1:]]
            expected[f"SELECT id FROM {ranked} WHERE r <= 3 ORDER BY id LIMIT {ROWS}"] = [
                row for row, rank in rows if rank <= 3
            ]
        self.check(expected)

    def test_frames_of_windows_that_share_their_partitions(self):
        many = COLUMNS["many"]
        totals = Counter()
        for key, value in zip(zip(COLUMNS["few"], COLUMNS["word"], strict=True), many, strict=True):
            totals[key] += value
        wanted = [0] * ROWS
        for ids in partitions("few", "big"):
            values = [many[i] for i in ids]
            for place, (row, so_far) in enumerate(
                zip(ids, itertools.accumulate(values), strict=True)
            ):
                total = totals[COLUMNS["few"][row], COLUMNS["word"][row]]
                wanted[row] = so_far + 3 * max(values[max(place - 9, 0) : place + 3]) - total
        query = """SELECT x FROM (SELECT id,
            sum(many) OVER (PARTITION BY few ORDER BY big ROWS UNBOUNDED PRECEDING)
            + 3 * max(many) OVER (PARTITION BY few ORDER BY big
                                  ROWS BETWEEN 9 PRECEDING AND 2 FOLLOWING)
            - sum(many) OVER (PARTITION BY word, few) AS x FROM t) ORDER BY id OFFSET 1"""
        self.check({query: wanted[1:]})

    def test_whole_partitions(self):
        expected = {"SELECT count(few) OVER () FROM t": [ROWS - COLUMNS["few"].count(None)] * ROWS}
        for key in ("word", "many", "big"):
            values = COLUMNS[key]
            sizes = Counter(values)
            firsts = dict(reversed(list(zip(values, COLUMNS["id"], strict=True))))
            both = f"count(*) OVER (PARTITION BY {key}) + first(id) OVER (PARTITION BY {key})"
            query = f"SELECT x FROM (SELECT id, {both} AS x FROM t) ORDER BY id OFFSET 1"
            expected[query] = [sizes[value] + firsts[value] for value in values[1:]]
        self.check(expected)

    def test_lists_and_modes_over_wide_frames(self):
        few = COLUMNS["few"]
        counts = Counter()
        modes, sizes = [], []
        for row, value in enumerate(few):
            counts[value] += 1
            if row > 20_000:
                counts[few[row - 20_001]] -= 1
            modes.append(max((-1, 0, 1), key=counts.__getitem__))
            sizes.append(counts[-1] + counts[0] + counts[1])
        over = "OVER (ORDER BY id ROWS 20000 PRECEDING)"
        self.check(
            {
                f"SELECT mode(few) {over} FROM t OFFSET 9": modes[9:],
                f"SELECT size(collect_list(few) {over}) FROM t OFFSET 9": sizes[9:],
            }
        )
