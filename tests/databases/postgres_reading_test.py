import json
import re

from harness import DatabaseTest, received_by_server, server


def setUpModule():
    server().sql("""
        CREATE TABLE users (id int PRIMARY KEY, name text, registration_date date, bio text);
        INSERT INTO users VALUES (1, 'Ada', '2014-06-01', 'a'), (2, 'Bo', '2015-03-01', 'b'),
                                 (3, 'Cy', '2016-01-01', 'c');
        CREATE TABLE orders AS SELECT i AS id, i % 3 + 1 AS user_id FROM generate_series(1, 9) i;
        CREATE TABLE numbers AS
          SELECT nullif(i, 7) AS n, DATE '2020-01-01' + i % 100 AS day
          FROM generate_series(1, 20000) i;
    """)


class Federation(DatabaseTest):
    def received(self, sql, expected_rows):
        return received_by_server(lambda: self.assertEqual(self.rows(sql), expected_rows))

    def test_joins_users_to_json_logs_as_in_the_paper(self):
        logs = self.folder / "logs.json"
        logs.write_text("\n".join(json.dumps({"userId": i, "message": f"m{i}"}) for i in (1, 2)))
        self.view("users")
        self.rows(f"CREATE TEMPORARY VIEW logs USING json OPTIONS (path '{logs}')")
        query = """SELECT users.id, users.name, logs.message FROM users JOIN logs
                   WHERE users.id = logs.userId AND users.registration_date > '2015-01-01'"""
        self.assertEqual(
            self.received(query, [["2", "Bo", "m2"]]),
            [
                'SELECT "id", "name" FROM "users" WHERE "registration_date" > $1'
                ' AND "id" >= $2 AND "id" <= $3'
                " -- $1 = '2015-01-01', $2 = '1', $3 = '2'"
            ],
        )

    def test_copies_where_there_is_no_parameter(self):
        self.view("users")
        self.assertEqual(
            self.received("SELECT name FROM users", [["Ada"], ["Bo"], ["Cy"]]),
            ['COPY (SELECT "name" FROM "users") TO STDOUT (FORMAT binary)'],
        )

    def test_sends_a_join_with_groups_and_top_rows_as_one_query(self):
        self.view("users")
        self.view("orders")
        query = """SELECT name, count(*) FROM users u JOIN orders o ON u.id = user_id
                   WHERE o.id > 1 GROUP BY name ORDER BY name DESC LIMIT 2"""
        self.assertEqual(
            self.received(query, [["Cy", "3"], ["Bo", "2"]]),
            [
                'SELECT t1."name", COUNT(*) FROM "users" t1 JOIN "orders" t2 '
                'ON t1."id" = t2."user_id" AND t2."id" > $1 GROUP BY t1."name" '
                'ORDER BY t1."name" COLLATE "C" DESC NULLS LAST LIMIT 2 OFFSET 0 -- $1 = \'1\''
            ],
        )

    def test_does_not_join_across_logins(self):
        self.view("users")
        self.view("orders", more="ApplicationName 'other'")
        self.assertFalse(self.is_taken_over("FROM users u JOIN orders ON u.id = user_id"))

    def test_names_and_values_stay_text(self):
        server().sql('''CREATE TABLE "a""b; {0}" AS SELECT 'it''s; --'::text AS "x""{1} $1 ?"''')
        for table in 'a"b; {0}', 'PUBLIC."a""b; {0}"':
            self.view("t", table)
            column = '`x"{1} $1 ?`'
            self.assertEqual(self.rows(f'FROM t WHERE {column} = "it\'s; --"'), [["it's; --"]])
            self.assertEqual(self.rows(f"SELECT max({column}) FROM t"), [["it's; --"]])

    def test_reads_queries_and_subqueries(self):
        for source in [
            "query 'SELECT id * 2 AS x FROM users -- twice\n;'",
            "dbtable '(SELECT id * 2 AS x FROM users) AS doubled'",
        ]:
            self.rows(self.view_statement("t", f"{self.options}, {source}"))
            self.assertEqual(self.rows("FROM t WHERE x > 4"), [["6"]])
            self.assertEqual(self.rows("SELECT sum(x) FROM t JOIN t u USING (x)"), [["12"]])

    def test_runs_the_session_statement_first(self):
        server().sql("CREATE SCHEMA other; CREATE TABLE other.users AS SELECT 42 AS id")
        for option in "sessionInitStatement 'SET search_path = other'", "currentSchema 'other'":
            self.view("users", more=option)
            self.assertEqual(self.rows("FROM users"), [["42"]])

    def test_refuses_bad_options(self):
        for options, cause in [
            ("dbtable 'missing'", "TABLE_OR_VIEW_NOT_FOUND"),
            ("dbtable 'users', query 'SELECT 1'", "one of the options"),
            ("dbtable 'users', colour 'red'", "no option `colour`"),
            ("dbtable 'users', partitionColumn 'id'", "lowerBound"),
            ("dbtable 'users', partitionColumn 'name'", "must be a number"),
            ("dbtable 'users', customSchema 'nope INT'", "no column `nope`"),
            ("query 'SELECT 1) a; DROP TABLE users; SELECT (1'", "multiple commands"),
        ]:
            self.fails(self.view_statement("t", f"{self.options}, {options}"), cause)
        self.fails(self.view_statement("t", "url 'jdbc:other:x', dbtable 't'"), "jdbc:sqlite:")


class Ranges(DatabaseTest):
    def ranges(self, column, lower, upper, count):
        options = f"partitionColumn '{column}', lowerBound '{lower}', upperBound '{upper}'"
        return f"{options}, numPartitions {count}"

    def test_bounds_that_the_database_cannot_hold_are_refused(self):
        ranges = self.ranges("day", "-9000-01-01", "2020-01-01", 9)
        self.fails(
            self.view_statement("t", f"{self.options}, dbtable 'numbers', {ranges}"), "range"
        )

    def test_cover_each_row_once(self):
        for ranges, count in [
            (self.ranges("n", 100, 15000, 7), 7),
            (self.ranges("n", -(2**63), 2**63 - 1, 3), 3),
            (self.ranges("N", 5, 7, 50), 2),
            (self.ranges("day", "2020-01-10", "2020-03-01", 4), 4),
        ]:
            self.view("numbers", more=f"{ranges}, pushDownAggregate 'false'")
            query = "SELECT count(*), count(n), sum(n) FROM numbers"
            self.assertEqual(len(received_by_server(lambda q=query: self.rows(q))), count)
            self.assertEqual(self.rows(query), [["20000", "19999", "200009993"]])
            self.assertEqual(len(self.rows("FROM numbers WHERE hash(n) > 0 LIMIT 5")), 5)

    def test_come_from_one_snapshot(self):
        # The first range waits for a lock, while the rows move to a range that was not yet read.
        server().sql("""
            CREATE TABLE moving AS SELECT i AS n FROM generate_series(0, 99) i;
            CREATE VIEW held AS SELECT n FROM moving
              WHERE (SELECT pg_advisory_xact_lock_shared(1)) IS NOT NULL""")
        self.view("held", more=self.ranges("n", 0, 100, 10) + ", pushDownAggregate 'false'")
        with self.holding("SELECT pg_advisory_lock(1)"):
            self.graft.send("SELECT count(*), sum(n) FROM held")
            self.wait_for("SELECT count(*) = 2 FROM pg_locks WHERE NOT granted")
            server().sql("UPDATE moving SET n = 99")
        self.assertEqual(self.graft.receive()["rows"], [["100", "4950"]])


class Types(DatabaseTest):
    def read(self, values, more=""):
        query = re.sub(r"['\\]", r"\\\g<0>", f"SELECT {values}")
        self.rows(self.view_statement("t", f"{self.options}, query '{query}' {more}"))

    def test_are_read_unchanged(self):
        server().sql("CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN price AS numeric(5,2)")
        uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
        cases = [
            ("true", "boolean", "true"),
            ("(-32768)::int2", "smallint", "-32768"),
            ("9223372036854775807", "bigint", "9223372036854775807"),
            ("'NaN'::float4", "float", "NaN"),
            ("'-Infinity'::float8", "double", "-Infinity"),
            ("(-0.00012)::numeric(7,5)", "decimal(7,5)", "-0.00012"),
            (f"{'9' * 38}::numeric(38)", "decimal(38,0)", "9" * 38),
            ("12345::numeric(3,-2)", "decimal(5,0)", "12300"),
            ("0.001::numeric(1,3)", "decimal(3,3)", "0.001"),
            ("1e19 + 1e-18", "decimal(38,18)", f"1{'0' * 19}.{'0' * 17}1"),
            ("1.5::price", "decimal(5,2)", "1.50"),
            ("'é😀'::varchar(5)", "string", "é😀"),
            ("'a'::char(3)", "string", "a  "),
            ("'ab'::bytea", "binary", "ab"),
            ("DATE '1500-02-03'", "date", "1500-02-03"),
            ("TIMESTAMPTZ '1999-12-31 23:00:00.5-02'", "timestamp", "2000-01-01 01:00:00.5"),
            ("TIMESTAMP '2024-03-31 02:30'", "timestamp_ntz", "2024-03-31 02:30:00"),
            ("""'{"b": 1e2,"a":[null]}'::jsonb""", "string", '{"a": [null], "b": 100}'),
            ("""'{"b" :1}'::json""", "string", '{"b" :1}'),
            (f"'{uuid}'::uuid", "string", uuid),
            ("'sad'::mood", "string", "sad"),
            ("INTERVAL '1 month 2 hours'", "string", "1 mon 02:00:00"),
            ("ROW(1, NULL)", "string", "(1,)"),
            ("ARRAY[1, NULL]", "array<int>", "[1,null]"),
            ("'{}'::text[]", "array<string>", "[]"),
            ("ARRAY['sad'::mood]", "array<string>", '["sad"]'),
            ("NULL::int", "int", None),
        ]
        self.read("1 AS k, " + ", ".join(f"{sql} AS c{i}" for i, (sql, _, _) in enumerate(cases)))
        self.assertEqual(self.types("t")[1:], [kind for _, kind, _ in cases])
        for by_copy_or_rows in "FROM t", "FROM t WHERE k = 1":
            self.assertEqual(self.rows(by_copy_or_rows)[0][1:], [text for _, _, text in cases])

    def test_what_does_not_fit_is_an_error_and_can_be_read_as_text(self):
        for value, cause, text in [
            ("1e-19", "digits after the point", f"0.{'0' * 18}1"),
            ("1e20", "digits before the point", f"1{'0' * 20}"),
            ("'NaN'::numeric(5,2)", "NaN", "NaN"),
            ("'-Infinity'::numeric", "an infinity", "-Infinity"),
            ("DATE 'infinity'", "infinity", "infinity"),
            ("TIMESTAMPTZ '-infinity'", "-infinity", "-infinity"),
            ("TIMESTAMP '294276-01-01'", "a far date", "294276-01-01 00:00:00"),
            ("ARRAY[[1], [2]]", "several dimensions", "{{1},{2}}"),
            ("'[0:0]={1}'::int[]", "first index", "[0:0]={1}"),
        ]:
            self.read(f"{value} AS x")
            self.fails("FROM t", "UNREADABLE_VALUE", "`x`", cause, "customSchema")
            self.read(f"{value} AS x", ", customSchema 'x STRING'")
            self.assertEqual(self.rows("FROM t"), [[text]])

    def test_can_be_chosen(self):
        self.rows("SET spark.sql.session.timeZone = Asia/Tokyo")
        self.read(
            "'NaN'::numeric AS a, 2.00 AS b, TIMESTAMP '1970-01-01 09:00' AS c",
            ", customSchema 'a DOUBLE, B INT', preferTimestampNTZ 'false'",
        )
        self.assertEqual(self.rows("SELECT a, b, unix_seconds(c) FROM t"), [["NaN", "2", "0"]])

    def test_a_column_that_was_altered_is_not_misread(self):
        server().sql("CREATE TABLE altered AS SELECT 1 AS a")
        self.view("altered")
        server().sql("ALTER TABLE altered ALTER a TYPE real")
        self.fails("FROM altered", "SCHEMA_CHANGED")
        self.fails("FROM altered WHERE a > 0", "SCHEMA_CHANGED")
        server().sql("UPDATE altered SET a = 2.4")
        self.fails("SELECT sum(a) FROM altered", "2.4")
