"""However the records are laid out and saved, the rows are the same."""

import gzip
import json
import random

from json_case import JsonCase, lines

PEOPLE = [{"id": 1, "name": "Zoë"}, {"id": 2, "name": 'a "},{" b\\'}]
ROWS = [[str(person["id"]), person["name"]] for person in PEOPLE]


def layouts(records):
    each = [json.dumps(record, ensure_ascii=False) for record in records]
    return {
        "lines": lines(records),
        "array": json.dumps(records, separators=(",", ":")),
        "pretty array": json.dumps(records, indent=2),
        "flush left": "\n".join(json.dumps(record, indent=0) for record in records),
        "no line ends": "".join(each),
        "lines with commas": ",\n".join(each),
        "array on each line": "".join(f"[{text}]\r\n" for text in each),
    }


class Layouts(JsonCase):
    def test_small_files(self):
        text = lines(PEOPLE)
        variants = layouts(PEOPLE) | {
            "windows": "\ufeff" + text.replace("\n", "\r\n"),
            "old mac": text.replace("\n", "\r"),
            "blank lines": "\n \n" + text.replace("\n", "\n\t\n").rstrip(),
            "joined files": "".join("\ufeff" + lines([person]) for person in PEOPLE),
            "gzip": gzip.compress(text.encode()),
        }
        for name, content in variants.items():
            with self.subTest(name):
                self.assertEqual(self.rows(content), ROWS)

    def test_extensions(self):
        for name in ("a.json", "a.jsonl", "a.NDJSON"):
            table = f"t={self.file(lines(PEOPLE), name)}"
            self.assertEqual(self.run_sql("SELECT * FROM t", "--table", table)["rows"], ROWS)

    def test_utf16_takes_an_option(self):
        content = lines(PEOPLE).encode("utf-16")
        self.assertRegex(self.message(content), "UTF-16.*encoding|encoding.*UTF-16")
        self.assertEqual(self.rows(content, encoding="UTF-16"), ROWS)

    def test_no_records(self):
        for content in ("", "\n", "[]", "[\n]\n"):
            self.assertEqual(self.rows(content, "SELECT count(*) FROM t"), [["0"]])

    def test_files_cut_into_parts(self):
        # Inner arrays, some longer than a part, and strings both look like places to cut.
        rng = random.Random(5)
        records = [
            {
                "id": i,
                "text": "".join(rng.choices(["},{", '"', "\\", "\n{", "é", "]", "x"], k=i % 9)),
                "inner": [{"id": -1}] * (30_000 if i == 4000 else rng.randrange(4)),
            }
            for i in range(12_000)
        ]
        sql = "SELECT id, text, size(inner) FROM t"
        expected = [[str(r["id"]), r["text"], str(len(r["inner"]))] for r in records]
        for name, content in layouts(records).items():
            for schema in ("", "id INT, text STRING, inner ARRAY<STRUCT<id: INT>>"):
                with self.subTest(name, schema=schema):
                    self.assertTrue(self.rows(content, sql, schema) == expected)

    def test_members_that_are_passed_over(self):
        text = lines([{"a": [{"b": "}\n"}], "b": "\t", "c": "]"}, {}, {"c": {}}, {"b": "x"}])
        self.assertEqual(self.rows(text, "SELECT b FROM t"), [["\t"], [None], [None], ["x"]])
        self.assertEqual(self.rows("""{"b":2,"a":'x,"b":1,"c":y'}""", "SELECT b FROM t"), [["2"]])

    def test_large_array_in_little_memory(self):
        record = json.dumps({"a": 1, "b": "x" * 200})
        path = self.file("[" + ",".join([record] * 200_000) + "]")
        sql = self.view(path) + "SELECT sum(a), max(length(b)) FROM t"
        self.assertEqual(self.run_sql(sql, "--memory-limit", "24M")["rows"], [["200000", "200"]])

    def test_lenient_syntax(self):
        self.assertEqual(self.rows('{\'a\': \'x"\'}\n{"a": "y"}'), [['x"'], ["y"]])
        text = '// people\n[ /* { */ {a: 007, "b": "\\q\t"} /* " */ , {a: 8}]'
        options = {
            "allowComments": "true",
            "allowUnquotedFieldNames": "true",
            "allowNumericLeadingZeros": "true",
            "allowUnquotedControlChars": "true",
            "allowBackslashEscapingAnyCharacter": "true",
        }
        self.assertEqual(self.rows(text, **options), [["7", "q\t"], ["8", None]])
