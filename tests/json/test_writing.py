"""What is written reads back the same."""

import gzip
import json

from json_case import JsonCase

VALUES = {
    "i INT": "-7",
    "s STRING": "'q\"\\n\\\\é'",
    "r DOUBLE": "double('NaN')",
    "n DECIMAL(38,10)": "CAST('1234567890123456789012345678.0123456789' AS DECIMAL(38,10))",
    "b BINARY": "X'6869'",
    "d DATE": "DATE '2024-02-29'",
    "ts TIMESTAMP": "TIMESTAMP '2024-01-02 03:04:05.678901'",
    "ntz TIMESTAMP_NTZ": "TIMESTAMP_NTZ '2024-01-02 03:04:05.5'",
    "m MAP<DATE, ARRAY<INT>>": "map(DATE '1970-01-03', array(1, NULL))",
    "z STRUCT<a: INT, b: BOOLEAN>": "named_struct('a', int(NULL), 'b', true)",
}


class Writing(JsonCase):
    def write(self, query, options=""):
        path = self.folder / "out"
        result = self.run_sql(f"INSERT OVERWRITE DIRECTORY '{path}' USING json {options} {query}")
        self.assertNotIn("error", result)
        return path

    def test_every_type(self):
        query = "SELECT " + ", ".join(f"{v} AS {k.split()[0]}" for k, v in VALUES.items())
        expected = self.run_sql(query)
        for options in ("", "OPTIONS (compression 'zstd', pretty 'true')"):
            view = self.view(self.write(query, options), ", ".join(VALUES))
            self.assertEqual(self.run_sql(view + "SELECT * FROM t"), expected)

    def test_an_offset_keeps_its_seconds(self):
        query = "SELECT TIMESTAMP '1971-06-01 12:00:00Z' AS ts"
        (file,) = self.write(query, "OPTIONS (timeZone 'Africa/Monrovia')").glob("*.json")
        self.assertEqual(file.read_text(), '{"ts":"1971-06-01T11:15:30.000-00:44:30"}\n')

    def test_what_would_not_read_back_is_refused(self):
        path = self.write("SELECT 1 AS a")
        for value, message in [
            ("array(map(array(1), 2))", "a key must be a scalar"),
            ("string(x'41ff')", "is not UTF-8"),
        ]:
            result = self.run_sql(f"INSERT OVERWRITE DIRECTORY '{path}' USING json SELECT {value}")
            self.assertIn(message, result["error"]["message"])
        self.assertEqual(self.run_sql(self.view(path) + "SELECT * FROM t")["rows"], [["1"]])

    def test_lines_for_other_programs(self):
        query = "SELECT id, CASE WHEN id % 2 = 0 THEN 'é' END AS s FROM range(20000)"
        path = self.write(query, "OPTIONS (compression 'gzip', ignoreNullFields 'false')")
        text = b"".join(gzip.decompress(file.read_bytes()) for file in path.glob("*.json.gz"))
        records = sorted(map(json.loads, text.splitlines()), key=lambda record: record["id"])
        self.assertTrue(records == [{"id": i, "s": None if i % 2 else "é"} for i in range(20000)])

    def test_encoding_and_line_end(self):
        options = "OPTIONS (encoding 'UTF-16LE', lineSep '\\r\\n')"
        (file,) = self.write("SELECT 'é' AS a, int(NULL) AS b", options).glob("*.json")
        self.assertEqual(file.read_bytes(), '{"a":"é"}\r\n'.encode("utf-16-le"))
