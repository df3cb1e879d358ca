"""Names, constructors, casts and text."""

import subprocess

from command import GRAFT
from typed import PLUGIN, TypedTest

NUMBER_OR_TEXT = "UNION<INT, STRING>"


class SqlTest(TypedTest):
    def test_constructors_and_fields(self):
        self.assert_values(
            {
                "point(1, 2)": '{"x":1.0,"y":2.0}',
                "point(1, 2).y": "2.0",
                "point(1, NULL)": "NULL",
                "typeof(array(point(1, 2)))": "array<point>",
                "depth(7)": "7 cm",
                "word('Ant')": "Ant",
            }
        )
        self.assert_refused("divided by zero", "SELECT fraction(1, 0)")
        self.assert_refused("WRONG_NUM_ARGS", "SELECT point(1)")

    def test_casts(self):
        self.assert_values(
            {
                "CAST('3/4' AS fraction)": "3/4",
                "CAST(fraction(3, 4) AS STRING)": "3/4",
                "CAST(fraction(3, 4) AS DOUBLE)": "0.75",
                "CAST(fraction(3, 4) AS DECIMAL(3, 1))": "0.8",
                "CAST(2Y AS Fraction)": "2/1",
                "CAST(depth(25) AS fraction)": "25/100",
                "CAST(named_struct('a', 1, 'b', 2L) AS fraction)": "1/2",
                "CAST(fraction(1, 2) AS STRUCT<a: INT, b: STRING>)": '{"a":1,"b":"2"}',
                "CAST(array('1/2', NULL) AS ARRAY<fraction>)": '["1/2",null]',
                "CAST(NULL AS fraction)": "NULL",
                "try_cast(array('1/2', 'x') AS ARRAY<fraction>)": '["1/2",null]',
                "try_cast(named_struct('a', 1, 'b', 0) AS fraction)": "NULL",
            }
        )
        self.assert_refused("'x' is not a valid FRACTION", "SELECT CAST('x' AS fraction)")
        self.assert_refused(
            "DATATYPE_MISMATCH",
            "SELECT CAST(1.5 AS fraction)",
            "SELECT CAST('7' AS depth)",
            "SELECT CAST(point(1, 2) AS fraction)",
            "SELECT upper(word('a'))",
        )

    def test_a_filter_does_not_see_through_a_cast(self):
        self.graft("CREATE TABLE t AS SELECT depth(int(id)) AS d FROM range(1000)")
        for tier in ["never", "always"]:
            self.graft(f"SET graft.codegen = {tier}")
            self.assert_rows(self.graft, "SELECT count(*) FROM t WHERE bigint(d) = 3", "100")

    def test_columns(self):
        self.graft(
            "CREATE TABLE t (f fraction DEFAULT '0/1', ps ARRAY<point>)",
            "INSERT INTO t VALUES ('1/2', array(point(1, 2))), (DEFAULT, NULL)",
        )
        self.assert_rows(self.graft, "SELECT f, ps[0].x FROM t", "1/2|1.0", "0/1|NULL")
        self.assert_fails(self.start(), "SELECT CAST(NULL AS point)", "no type named `point`")

    def test_every_format_prints(self):
        query = "SELECT depth(5) AS d, named_struct('f', array(fraction(1, 2))) AS s"
        expected = {
            "jsonl": '{"d":"5 cm","s":{"f":["1/2"]}}',
            "csv": '5 cm,"{""f"":[""1/2""]}"',
            "table": '{"f":["1/2"]}',
        }
        for name, text in expected.items():
            command = [GRAFT, "sql", *PLUGIN, "--format", name, "-e", query]
            self.assertIn(text, subprocess.check_output(command, text=True))
        self.assert_values({"string(map(depth(1), array(depth(2))))": "{1 cm -> [2 cm]}"})

    def test_unions(self):
        self.graft(
            f"CREATE TABLE t (v {NUMBER_OR_TEXT})",
            "INSERT INTO t SELECT 1",
            "INSERT INTO t SELECT '1'",
            "INSERT INTO t SELECT NULL",
        )
        self.assertEqual(
            self.graft("SELECT array(v), v.tag, v.int, v.string, v = 1 FROM t ORDER BY v"),
            ["[null]|NULL|NULL|NULL|NULL", "[1]|int|1|NULL|true", '["1"]|string|NULL|1|false'],
        )
        self.assert_values(
            {
                "typeof(CAST(1 AS UNION<n: BIGINT, ARRAY<point>>))": "union<n:bigint,array<point>>",
                "CAST(depth(3) AS UNION<INT, depth>)": "3 cm",
                f"string(CAST(7 AS {NUMBER_OR_TEXT}))": "7",
            }
        )
        self.assert_refused(
            "DATATYPE_MISMATCH",
            f"SELECT CAST(1.5 AS {NUMBER_OR_TEXT})",
            "SELECT CAST(1 AS UNION<INT, INT>)",
            f"SELECT CAST(named_struct('tag', 'x', 'int', 1, 'string', 'a') AS {NUMBER_OR_TEXT})",
            "SELECT CAST(v AS INT) FROM t",
        )
