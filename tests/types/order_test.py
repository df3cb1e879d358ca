"""A type with a key answers every query as its keys would, but for the spelling of values."""

import random

from typed import TypedTest

# Over t(id, v, w), where `{one}` and `{two}` are constants. Each has one right order of rows.
QUERIES = """
SELECT id, v = w, v <=> w, v <> w, v < w, v >= w FROM t ORDER BY id
SELECT {one} = {two}, {one} < {two}, {two} IN ({one})
SELECT id FROM t WHERE v = {one} ORDER BY id
SELECT id FROM t WHERE v = {one} AND v = w AND w <= {two} ORDER BY id
SELECT id FROM t WHERE v BETWEEN {one} AND {two} OR w IN ({one}, {two}) ORDER BY id
SELECT id, CASE v WHEN w THEN 1 WHEN {one} THEN 2 END, nullif(v, w) FROM t ORDER BY id
SELECT id, v IN (SELECT w FROM t WHERE id < 4), v NOT IN (SELECT {one}) FROM t ORDER BY id
SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.w = a.v AND b.id < 5) ORDER BY id
SELECT id, (SELECT count(*) FROM t b WHERE b.v < a.v) FROM t a ORDER BY id
SELECT id, (SELECT count(*) FROM (SELECT DISTINCT v FROM t b WHERE b.w = a.v)) FROM t a ORDER BY id
SELECT a.id, b.id FROM t a JOIN t b ON a.v = b.w WHERE a.v = {two} ORDER BY 1, 2
SELECT v, count(*) FROM t a FULL JOIN t b USING (v) GROUP BY v ORDER BY v
SELECT id FROM t ORDER BY v DESC, w, id LIMIT 20
SELECT v, w, sum(id) FROM t GROUP BY v, w HAVING v > {one} ORDER BY v, w
SELECT coalesce(v, w) AS k, id % 2, count(*) FROM t GROUP BY 1, 2 ORDER BY 1, 2
SELECT v, w, grouping_id(), count(*) FROM t GROUP BY CUBE (v, w) ORDER BY 3, 1, 2
SELECT DISTINCT v FROM t ORDER BY v
SELECT count(DISTINCT v), count(DISTINCT v, w), count(v), approx_count_distinct(v) FROM t
SELECT v FROM t UNION SELECT w FROM t ORDER BY 1
SELECT v FROM t INTERSECT SELECT w FROM t WHERE id < 6 ORDER BY 1
SELECT v FROM t EXCEPT SELECT w FROM t WHERE id < 3 ORDER BY 1
SELECT v FROM t INTERSECT ALL SELECT w FROM t ORDER BY 1
SELECT v FROM t EXCEPT ALL SELECT w FROM t ORDER BY 1
SELECT min(v), max(v), min(DISTINCT w), max(v) FILTER (WHERE w = {one}) FROM t
SELECT v, max(w), max_by(w, w), collect_set(w) FROM t GROUP BY v ORDER BY v
SELECT sort_array(collect_list(DISTINCT v)), listagg(id) WITHIN GROUP (ORDER BY v, id) FROM t
SELECT id, rank() OVER (ORDER BY v), count(*) OVER (PARTITION BY v ORDER BY w) FROM t ORDER BY id
SELECT id, min(v) OVER (ORDER BY id ROWS 2 PRECEDING) FROM t ORDER BY id
SELECT * FROM (SELECT id, v, sum(id) OVER (PARTITION BY v) FROM t) WHERE v = {one} ORDER BY id
SELECT * FROM (SELECT v FROM t) PIVOT (count(*) FOR v IN ({one} AS a))
SELECT id, greatest(v, w, {one}), least(v, w), hash(v), xxhash64(id, w) FROM t ORDER BY id
SELECT id, array_contains(array(v, w), {one}), array_position(array(v, w), w) FROM t ORDER BY id
SELECT id, array_distinct(array(v, w, {one})), array_sort(array(v, w, {two})) FROM t ORDER BY id
SELECT id, array_max(array(v, w)), array_remove(array(v, w), {two}) FROM t ORDER BY id
SELECT id, array_except(array(v, w), array(v)), array_union(array(v), array(w)) FROM t ORDER BY 1
SELECT id, filter(array(v, w), x -> x > {one}), map({one}, 1)[v] FROM t ORDER BY id
SELECT * FROM VALUES ({one} < {two}), ({two} IN ({one}))
SELECT id FROM t ORDER BY id LIMIT if({one} < {two}, 1, 2)
""".strip().splitlines()

SPELLINGS = ["'ant'", "'ANT'", "'Bee'", "'bee'", "'bEE'", "'cat'", "'Dog'", "NULL"]
ALONE = "{}"


class OrderTest(TypedTest):
    def answers(self, typed, shape, prepare):
        def value(text):
            return shape.format(typed.format(text))

        pick = random.Random(4).choice
        rows = ", ".join(f"({id}, {pick(SPELLINGS)}, {pick(SPELLINGS)})" for id in range(40))
        graft = self.typed()
        columns = f"id, {value('a')} AS v, {value('b')} AS w"
        graft(f"CREATE TABLE u AS SELECT {columns} FROM VALUES {rows} AS r(id, a, b)")
        graft(*prepare)
        for query in QUERIES:
            yield query.format(one=value("'anT'"), two=value("'BEE'")), graft

    def check(self, shape, *prepare):
        prepare = prepare or ["CREATE TEMP VIEW t AS FROM u"]
        words = self.answers("word({})", shape, prepare)
        keys = self.answers("lower({})", shape, ["CREATE TEMP VIEW t AS FROM u"])
        for (query, graft), (plain_query, plain) in zip(words, keys, strict=True):
            with self.subTest(query):
                expected = [row.lower() for row in plain(plain_query)]
                self.assertEqual([row.lower() for row in graft(query)], expected)

    def test_alone(self):
        self.check(ALONE)

    def test_in_a_struct(self):
        self.check("named_struct('n', 1, 'word', {})")

    def test_in_an_array(self):
        self.check("array({})")

    def test_cached_and_compiled(self):
        self.check(ALONE, "CACHE TABLE t AS FROM u", "SET graft.codegen = always")

    def test_from_parquet(self):
        self.check(ALONE, "CREATE TABLE t USING parquet LOCATION 'words' AS FROM u")

    def test_statistics_of_the_storage_skip_nothing(self):
        rows = "SELECT depth(int(id)) AS d FROM range(10)"
        self.graft(f"CREATE TABLE p USING parquet LOCATION 'depths' AS {rows}")
        self.graft(f"CACHE TABLE c AS {rows}")
        for table in "pc":
            self.assert_rows(self.graft, f"SELECT count(*) FROM {table} WHERE d > depth(99)", "10")
            self.assert_rows(self.graft, f"SELECT min(d), max(d) FROM {table}", "9 cm|0 cm")

    def test_an_equality_does_not_replace_a_value(self):
        self.graft("CREATE TABLE t AS SELECT word('Ant') AS v")
        query = "SELECT string(v) FROM t WHERE v = 'ANT' AND string(v) = 'Ant'"
        self.assert_rows(self.graft, query, "Ant")

    def test_records_and_unions(self):
        self.assert_values(
            {
                "fraction(1, 2) = fraction(2, 4)": "true",
                "fraction(2, 9) < '1/2'": "true",
                "CAST(word('A') AS UNION<INT, WORD>) = CAST(word('a') AS UNION<INT, WORD>)": "true",
                "count(DISTINCT fraction(int(id), int(2 * id))) FROM range(1, 9000)": "1",
            }
        )

    def test_what_cannot_follow_the_key_is_refused(self):
        self.graft("CREATE TABLE t AS SELECT depth(1) AS d, word('a') AS v")
        self.assert_refused(
            "USER_TYPE_ORDER",
            "SELECT mode(v) FROM t",
            "SELECT approx_top_k(v) FROM t",
            "SELECT first(DISTINCT v) FROM t",
            "SELECT collect_set(v) OVER () FROM t",
            "SELECT max(depth(int(rand() * 9))) FROM t",
        )
        self.assert_refused(
            "USER_TYPE_ORDER|DATATYPE_MISMATCH",
            "SELECT median(d) FROM t",
            "SELECT sum(d) FROM t",
            "SELECT d + d FROM t",
            "SELECT d / d FROM t",
            "SELECT v LIKE 'A' FROM t",
            "SELECT count(*) OVER (ORDER BY d RANGE 1 PRECEDING) FROM t",
            "SELECT fraction(1, 2) = named_struct('above', 2, 'below', 4)",
        )
        self.assert_refused("DUPLICATED_MAP_KEY", "SELECT map(word('a'), 1, word('A'), 2)")
