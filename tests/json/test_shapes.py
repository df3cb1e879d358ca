"""Records that resemble earlier ones are read by a short cut, which must change nothing."""

import json
import random

from json_case import JsonCase, lines

USUAL = {"a": 1, "s": "x", "o": {"k": [1, 2], "t": "y"}, "z": True}


def record(draw):
    def text():
        return "".join(draw.choices('ab {}[],:"\\\né', k=draw.choice([0, 1, 5, 31, 32, 70])))

    def some(**members):
        kept = [member for member in members.items() if draw.random() < 0.95]
        if draw.random() < 0.02:
            draw.shuffle(kept)
        return {key: None if draw.random() < 0.05 else value for key, value in kept}

    return some(
        id=draw.randrange(-(10 ** draw.randrange(19)), 10 ** draw.randrange(19)),
        inner=some(
            id=text(), list=[some(id=draw.random() < 0.5) for _ in range(draw.randrange(3))]
        ),
        a_key_that_is_longer_than_one_comparison=[[1] * draw.randrange(3)] * draw.randrange(3),
        text=text(),
    )


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


class Shapes(JsonCase):
    def test_varying_records_in_each_layout_and_projection(self):
        draw = random.Random(1)
        records = [record(draw) for _ in range(3000)]
        layouts = [
            lines(records),
            json.dumps(records, separators=(",", ":")),
            json.dumps(records, indent=2),
        ]
        for content in layouts:
            for columns in (list(max(records, key=len)), ["id", "text"], ["inner"]):
                names = ", ".join(f"`{name}`" for name in columns)
                rows = self.rows(content, f"SELECT to_json(struct({names})) FROM t")
                expected = [{name: row.get(name) for name in columns} for row in records]
                self.assertTrue([json.loads(text) for (text,) in rows] == without_nulls(expected))

    def test_a_damaged_record_is_judged_as_it_would_be_alone(self):
        usual = json.dumps(USUAL)
        damaged = [usual[:at] + usual[at + 1 :] for at in range(1, len(usual) - 1)]
        damaged += [
            usual[:at] + mark + usual[at:] for at in range(1, len(usual) - 1) for mark in '"\\,0\t['
        ]
        sql = "SELECT a, s, o, z, _corrupt_record FROM t"
        schema = "a STRING, s STRING, o STRING, z STRING, _corrupt_record STRING"

        for i, line in enumerate(damaged):
            self.file(line + "\n", f"alone-{i:04}.json")
        alone = self.run_sql(self.view(self.folder, schema, mode="PERMISSIVE") + sql)["rows"]
        content = "".join(lines([USUAL] * 9) + line + "\n" for line in damaged)
        self.assertEqual(self.rows(content, sql, schema, mode="PERMISSIVE")[9::10], alone)

    def test_a_file_cut_inside_a_usual_record_is_an_error(self):
        usual = json.dumps(USUAL)
        for size in (1, 6, 7, 15, 16, 32, len(usual) - 2, len(usual) - 1):
            self.assertIn("line 101", self.message(lines([USUAL] * 100) + usual[:size]))

    def test_a_skipped_member_that_a_block_cuts(self):
        long = {"skipped": [{"k": 1}] * 30_000, "a": 2}
        content = lines([{"a": 1}, long, {"a": 1}] * 8)
        self.assertEqual(self.rows(content, "SELECT count(*), sum(a) FROM t"), [["24", "32"]])

    def test_the_last_record_can_change_a_type(self):
        content = lines([USUAL] * 1000 + [USUAL | {"a": 0.5, "o": {"k": [1, "x"], "t": "y"}}])
        types = self.rows(content, "SELECT DISTINCT typeof(a), typeof(o.k) FROM t")
        self.assertEqual(types, [["double", "array<string>"]])
