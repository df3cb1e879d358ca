"""Holds the estimates to the true counts, on data that breaks the simple assumptions."""

import re

from command import CommandTest

CHANCE = "(pmod(hash(id, {}), 100000) / 100000)"
ZIPF = f"CAST(pow(5001, {CHANCE}) AS INT) - 1"
TABLES = {
    "days": """SELECT CAST(id AS INT) day, CAST(id / 365 AS INT) year, CAST(id / 7 AS INT) week,
        id % 12 month FROM range(73000)""",
    "items": """SELECT CAST(id AS INT) item, pmod(hash(id), 200) brand,
        'c' || pmod(hash(id), 200) DIV 20 category, if(id < 100, 'hot', 'cold') demand
        FROM range(5000)""",
    "sales": f"""SELECT 36500 + CAST({CHANCE.format(1)} * 1825 AS INT) day, {ZIPF.format(2)} item,
        if(id % 4 = 0, CAST(id % 4999 AS INT), NULL) gift FROM range(100000)""",
    "reviews": f"SELECT {ZIPF.format(3)} item FROM range(2000)",
    "lines": "SELECT id DIV 4 bill, id % 4 line FROM range(40000)",
    "returns": "SELECT id * 3 bill, id % 4 line FROM range(3000)",
}
QUERIES = {
    "a year of a long calendar": "sales JOIN days USING (day) WHERE year = 102",
    "a week of it": "sales JOIN days USING (day) WHERE week = 5300",
    "a month of every year": "sales JOIN days USING (day) WHERE month = 3",
    "the weeks with sales": "(SELECT DISTINCT week FROM sales JOIN days USING (day))",
    "NULL keys": "sales JOIN items ON gift = items.item",
    "a common value": "sales WHERE item = 0",
    "the items that sell": "sales JOIN items USING (item) WHERE demand = 'hot'",
    "skew on both sides": "sales JOIN reviews USING (item)",
    "a composite key": "lines JOIN returns USING (bill, line)",
    "an OR over both sides": """lines JOIN items ON bill = item
        WHERE brand < 10 AND line = 0 OR brand BETWEEN 10 AND 19 AND line = 1""",
    "tests that go together": "items WHERE brand < 20 AND category = 'c0'",
    "keys that go together": "(SELECT DISTINCT brand, category FROM items)",
    "keys that do not": "(SELECT DISTINCT brand, demand, item % 10 FROM items WHERE item >= 100)",
    "grouping sets": "(SELECT count(*) FROM items GROUP BY ROLLUP (category, brand))",
    "ranks": """(SELECT row_number() OVER (PARTITION BY brand ORDER BY item) n FROM items)
        WHERE n BETWEEN 3 AND 5""",
    "a union": """(SELECT day FROM sales UNION ALL SELECT day + 1 FROM sales)
        JOIN days USING (day) WHERE year = 101""",
}


class EstimatesTest(CommandTest):
    def check(self, graft):
        for name, source in QUERIES.items():
            with self.subTest(name):
                [plan] = graft(f"EXPLAIN COST SELECT * FROM {source}")
                estimate = int(re.search(r"rowCount=(\d+)", plan)[1])
                [rows] = graft(f"SELECT count(*) FROM {source}")
                self.assertLess(max(estimate / int(rows), int(rows) / estimate), 2, plan)

    def test_tables_in_memory(self):
        graft = self.start()
        graft(*(f"CREATE TABLE {name} AS {query}" for name, query in TABLES.items()))
        self.check(graft)

    def test_tables_that_another_process_has_analyzed(self):
        first = self.open()
        for name, query in TABLES.items():
            first(f"CREATE TABLE {name} AS {query}")
            first(f"ANALYZE TABLE {name} COMPUTE STATISTICS FOR ALL COLUMNS")
        self.check(self.open())

    def test_a_year_of_a_calendar_in_files_without_samples(self):
        graft = self.open()
        graft(*(f"CREATE TABLE {name} AS {TABLES[name]}" for name in ("days", "sales")))
        [plan] = graft(f"EXPLAIN COST SELECT * FROM {QUERIES['a year of a long calendar']}")
        self.assertAlmostEqual(int(re.search(r"rowCount=(\d+)", plan)[1]), 20000, delta=5000)
