"""Queries as programs generate them, of any size, with answers that are worked out here."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

ROWS = range(1000)
SETUP = [
    (
        "CREATE TEMPORARY VIEW t AS SELECT id a, id * 2 b, CAST(id AS DOUBLE) d,"
        f" CAST(id AS DECIMAL(9,2)) m, concat('s', id) s FROM range({len(ROWS)})"
    ),
    "CACHE TABLE t",
]

# A query, and its one row.
Case = tuple[str, Sequence[float]]


@dataclass
class Shape:
    name: str
    size: int
    make: Callable[[int], Case]


SHAPES: list[Shape] = []


def shape(size: int) -> Callable[[Callable[[int], Case]], None]:
    return lambda make: SHAPES.append(Shape(make.__name__, size, make))


def is_answer(rows: list[list[str | None]], expected: Sequence[float]) -> bool:
    return [[cell and float(cell) for cell in row] for row in rows] == [list(expected)]


def numbers(count: int) -> list[int]:
    """All different and in no order. About a third of the first hundreds are in `t`."""
    return random.Random(count).sample(range(3 * count), count)


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def where(condition: str, kept: Callable[[int], bool]) -> Case:
    return f"SELECT count(*) FROM t WHERE {condition}", [sum(map(kept, ROWS))]


def wide(count: int) -> str:
    return f"(SELECT {listed(f'a + {i} AS c{i}' for i in range(count))} FROM t WHERE a < 10)"


def tower(count: int, bottom: str, level: Callable[[int], tuple[str, str]]) -> str:
    """Subqueries inside each other. `level` gives the columns of each, and what follows FROM."""
    levels = [level(i) for i in range(count)]
    starts = "".join(f"(SELECT {columns} FROM " for columns, _ in reversed(levels))
    return starts + bottom + "".join(f" {end})" for _, end in levels)


@shape(10_000)
def ors(n: int) -> Case:
    least = {key: key % 7 * 100 for key in numbers(n)}
    terms = (f"(a = {key} AND b > {bound})" for key, bound in least.items())
    return where(" OR ".join(terms), lambda a: a in least and 2 * a > least[a])


@shape(5_000)
def sum_of_terms(n: int) -> Case:
    terms = " + ".join(f"a * {i}" for i in range(n))
    return f"SELECT sum({terms}) FROM t", [sum(ROWS) * sum(range(n))]


@shape(1_000)
def union_all(n: int) -> Case:
    branches = (f"SELECT a + {i} AS a FROM t WHERE a > {i % 1000}" for i in range(n))
    kept = [(i, ROWS[i % 1000 + 1 :]) for i in range(n)]
    answer = [
        sum(len(rows) for _, rows in kept),
        sum(sum(rows) + i * len(rows) for i, rows in kept),
    ]
    return f"SELECT count(*), sum(a) FROM ({' UNION ALL '.join(branches)})", answer


@shape(100_000)
def in_list(n: int) -> Case:
    keys = numbers(n)
    return where(f"a IN ({listed(keys)})", set(keys).__contains__)


@shape(5_000)
def columns(n: int) -> Case:
    return f"SELECT {listed(f'a + {i} AS c{i}' for i in range(n))} FROM t WHERE a = 7", range(
        7, n + 7
    )


@shape(100)
def joins(n: int) -> Case:
    tables = listed(f"t t{i}" for i in range(n))
    links = " AND ".join(f"t{i}.a = t{i + 1}.a" for i in range(n - 1))
    return f"SELECT count(*), sum(t{n - 1}.b) FROM {tables} WHERE {links}", [
        len(ROWS),
        2 * sum(ROWS),
    ]


@shape(500)
def nested_selects(n: int) -> Case:
    nest = tower(n, "(SELECT d AS a FROM t)", lambda _: ("a + a AS a", ""))
    doubled = ROWS[-1] * 2.0**n if n < 1000 else float("inf")
    return f"SELECT min(a), max(a) FROM {nest}", [0, doubled]


# The shapes so far are the ones that are measured by default.
MAIN = [one.name for one in SHAPES]


@shape(10_000)
def ors_of_equalities(n: int) -> Case:
    keys = numbers(n)
    return where(" OR ".join(f"a = {key}" for key in keys), set(keys).__contains__)


@shape(10_000)
def ors_on_three_columns(n: int) -> Case:
    keys = numbers(n)
    terms = (f"{'abd'[key % 3]} = {key}" for key in keys)
    kept = {key / 2 if key % 3 == 1 else key for key in keys}
    return where(" OR ".join(terms), kept.__contains__)


@shape(10_000)
def ors_of_ranges(n: int) -> Case:
    keys = numbers(n)
    terms = (f"a BETWEEN {4 * key} AND {4 * key + 1}" for key in keys)
    known = set(keys)
    return where(" OR ".join(terms), lambda a: a % 4 < 2 and a // 4 in known)


@shape(10_000)
def ors_of_strings(n: int) -> Case:
    keys = numbers(n)
    return where(" OR ".join(f"s = 's{key}'" for key in keys), set(keys).__contains__)


@shape(10_000)
def ors_of_likes(n: int) -> Case:
    keys = numbers(n)
    terms = (f"s LIKE '{'_%'[key % 2]}{key}'" for key in keys)
    endings = tuple(str(key) for key in keys if key % 2 and key < len(ROWS))
    known = set(keys)
    return where(" OR ".join(terms), lambda a: a in known or str(a).endswith(endings))


@shape(10_000)
def ors_across_a_join(n: int) -> Case:
    keys = numbers(n)
    terms = " OR ".join(f"(x.a = y.a AND x.a = {key} AND y.b >= {key})" for key in keys)
    return f"SELECT count(*) FROM t x, t y WHERE {terms}", [sum(key in ROWS for key in keys)]


@shape(10_000)
def ands(n: int) -> Case:
    keys = numbers(n)
    known = set(keys)
    return where(" AND ".join(f"a <> {key}" for key in keys), lambda a: a not in known)


@shape(10_000)
def ands_of_bounds(n: int) -> Case:
    terms = (f"a + b > {-key}" if key % 2 else f"a < {500 + key}" for key in [0, *numbers(n)])
    return where(" AND ".join(terms), lambda a: a < 500)


@shape(5_000)
def sum_of_literals(n: int) -> Case:
    return f"SELECT {' + '.join(map(str, range(n)))}", [sum(range(n))]


@shape(5_000)
def sum_of_one_column(n: int) -> Case:
    return f"SELECT sum({' + '.join(['a'] * n)}) FROM t", [n * sum(ROWS)]


@shape(5_000)
def sum_of_columns(n: int) -> Case:
    terms = " + ".join(f"c{i}" for i in range(n))
    return f"SELECT max({terms}) FROM {wide(n)}", [9 * n + sum(range(n))]


@shape(5_000)
def sum_of_decimals(n: int) -> Case:
    terms = " + ".join("m" if i % 2 else "0.25" for i in range(n))
    return f"SELECT max({terms}) FROM t", [n // 2 * ROWS[-1] + (n - n // 2) / 4]


@shape(1_000)
def union_of_constants(n: int) -> Case:
    branches = " UNION ALL ".join(f"SELECT {i} AS a, 's{i}' AS s" for i in range(n))
    return f"SELECT count(s), sum(a) FROM ({branches}) WHERE a > 0", [n - 1, sum(range(n))]


@shape(1_000)
def union_distinct(n: int) -> Case:
    branches = " UNION ".join(f"SELECT a FROM t WHERE a = {i % 10}" for i in range(n))
    return f"SELECT count(*) FROM ({branches})", [10]


@shape(1_000)
def union_in_parentheses(n: int) -> Case:
    branches = "".join(f" UNION ALL SELECT a FROM t WHERE a = {i % 10})" for i in range(n))
    return f"SELECT count(*) FROM {'(' * n}SELECT 0L AS a{branches}", [n + 1]


@shape(100_000)
def in_strings(n: int) -> Case:
    keys = numbers(n)
    return where(f"s IN ({listed(repr(f's{key}') for key in keys)})", set(keys).__contains__)


@shape(100_000)
def not_in(n: int) -> Case:
    keys = numbers(n)
    known = set(keys)
    return where(f"m NOT IN ({listed(keys)})", lambda a: a not in known)


@shape(5_000)
def columns_joined(n: int) -> Case:
    query = f"SELECT * FROM {wide(n)} x JOIN {wide(n)} y ON x.c0 = y.c1 WHERE y.c0 = 0"
    return query, [*range(1, n + 1), *range(n)]


@shape(5_000)
def columns_grouped(n: int) -> Case:
    keys = listed(f"c{i}" for i in range(n))
    return f"SELECT {keys}, count(*) FROM {wide(n)} GROUP BY {keys} HAVING max(c0) = 0", [
        *range(n),
        1,
    ]


@shape(5_000)
def columns_aggregated(n: int) -> Case:
    return f"SELECT {listed(f'max(c{i})' for i in range(n))} FROM {wide(n)}", range(9, n + 9)


@shape(5_000)
def columns_ordered(n: int) -> Case:
    keys = listed(f"c{i} DESC" for i in range(n))
    return f"SELECT * FROM {wide(n)} ORDER BY {keys} LIMIT 1", range(9, n + 9)


@shape(5_000)
def columns_distinct(n: int) -> Case:
    return f"SELECT count(*) FROM (SELECT DISTINCT * FROM {wide(n)})", [10]


def join_chain(n: int, link: Callable[[int], str]) -> Case:
    links = " ".join(link(i) for i in range(1, n))
    return f"SELECT count(*), sum(t{n - 1}.b) FROM t t0 {links}", [len(ROWS), 2 * sum(ROWS)]


@shape(100)
def joins_on(n: int) -> Case:
    return join_chain(n, lambda i: f"JOIN t t{i} ON t{i - 1}.a = t{i}.a")


@shape(100)
def joins_using(n: int) -> Case:
    return join_chain(n, lambda i: f"JOIN t t{i} USING (a)")


@shape(100)
def joins_in_a_star(n: int) -> Case:
    return join_chain(n, lambda i: f"JOIN t t{i} ON t0.b = t{i}.a * 2")


@shape(100)
def left_joins(n: int) -> Case:
    return join_chain(n, lambda i: f"LEFT JOIN t t{i} ON t{i - 1}.a = t{i}.a")


@shape(5_000)
def case_branches(n: int) -> Case:
    keys = numbers(n)
    branches = " ".join(f"WHEN a = {key} THEN b + {key}" for key in keys)
    return f"SELECT sum(CASE {branches} ELSE 0 END) FROM t", [sum(3 * k for k in keys if k in ROWS)]


@shape(100_000)
def values(n: int) -> Case:
    keys = numbers(n)
    rows = listed(f"({key}, 's{key}')" for key in keys)
    return f"SELECT count(s), sum(a) FROM VALUES {rows} v(a, s)", [n, sum(keys)]


@shape(500)
def chained_ctes(n: int) -> Case:
    steps = listed(f"c{i + 1} AS (SELECT a + 1 AS a FROM c{i})" for i in range(n))
    return f"WITH c0 AS (SELECT a FROM t), {steps} SELECT min(a) FROM c{n}", [n]


@shape(500)
def ctes_used_twice(n: int) -> Case:
    steps = listed(
        f"c{i + 1} AS (SELECT x.a + 1 AS a FROM c{i} x JOIN c{i} y ON x.a = y.a)" for i in range(n)
    )
    return f"WITH c0 AS (SELECT a FROM t WHERE a < 10), {steps} SELECT min(a) FROM c{n}", [n]


@shape(200)
def scalar_subqueries(n: int) -> Case:
    subqueries = listed(f"(SELECT max(a) FROM t WHERE a <= {i})" for i in range(n))
    return f"SELECT {subqueries}", [min(i, ROWS[-1]) for i in range(n)]


@shape(100)
def correlated_subqueries(n: int) -> Case:
    subqueries = listed(f"(SELECT max(b + {i}) FROM t WHERE a = o.a)" for i in range(n))
    return f"SELECT {subqueries} FROM t o WHERE a = 7", range(14, n + 14)


@shape(500)
def nested_filters(n: int) -> Case:
    nest = tower(n, "t", lambda i: ("a + 1 AS a", f"WHERE a > {i}"))
    return f"SELECT count(*), min(a) FROM {nest}", [len(ROWS) - 1, n + 1]


@shape(500)
def nested_passing_filters(n: int) -> Case:
    nest = tower(n, "t", lambda i: ("a, d + 1 AS d", f"WHERE a <> {2 * i + 1} AND d >= {i}"))
    return f"SELECT count(*), min(d) FROM {nest}", [len(ROWS) - min(n, len(ROWS) // 2), n]


@shape(500)
def nested_increments(n: int) -> Case:
    return f"SELECT min(a) FROM {tower(n, 't', lambda _: ('a + 1 AS a', ''))}", [n]


@shape(500)
def nested_constants(n: int) -> Case:
    return f"SELECT a FROM {tower(n, '(SELECT 3D AS a)', lambda _: ('a + a - 3 AS a', ''))}", [3]


@shape(500)
def nested_mixture(n: int) -> Case:
    level = ("a + 1 AS a, b, greatest(d, d) AS d", "WHERE a >= {0} AND b <> 4 * {0}")
    nest = tower(n, "t", lambda i: (level[0], level[1].format(i)))
    return f"SELECT count(*), max(d) FROM {nest}", [len(ROWS) - min(n, len(ROWS) // 2), ROWS[-1]]


@shape(500)
def nested_groups(n: int) -> Case:
    nest = tower(n, "t", lambda _: ("a % 10 AS a, max(b) + 1 AS b", "GROUP BY 1"))
    return f"SELECT count(*), max(b) FROM {nest}", [10, 2 * ROWS[-1] + n]


@shape(500)
def nested_calls(n: int) -> Case:
    return f"SELECT min({'abs(1 + ' * n}a{')' * n}) FROM t", [n]
