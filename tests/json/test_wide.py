"""100,000 distinct keys, within a memory limit that a cell for each key and row would break."""

from json_case import JsonCase, lines

PAIRS = [(f"k{i}", i) for i in range(100_000)]


class Wide(JsonCase):
    def check(self, records, prefix):
        sql = f"SELECT count(*), sum({prefix}k7), sum({prefix}k99999) FROM t"
        result = self.run_sql(self.view(self.file(lines(records))) + sql, "--memory-limit", "128M")
        self.assertEqual(result.get("rows"), [[str(len(records)), "7", "99999"]])

    def test_in_one_object(self):
        self.check([dict(PAIRS)], "")
        self.check([{"s": dict(PAIRS)}], "s.")

    def test_spread_over_rows(self):
        self.check([{key: value} for key, value in PAIRS], "")
        self.check([{"s": {key: value}} for key, value in PAIRS], "s.")

    def test_as_a_map(self):
        text = lines({"s": {key: value}} for key, value in PAIRS)
        sql = "SELECT sum(size(s)), sum(s['k7']) FROM t"
        self.assertEqual(self.rows(text, sql, "s MAP<STRING, INT>"), [["100000", "7"]])
