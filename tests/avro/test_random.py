"""Seeded random schemas and rows, from fastavro to Graft and back."""

import decimal
import random

from harness import CODECS, AvroTest, readers, records
from random_data import Generator

decimal.getcontext().prec = 40


class RandomFiles(AvroTest):
    def check(self, seed):
        generator = Generator(random.Random(seed))
        row = generator.record(depth=3, width=7)
        values = [row.draw() for _ in range(25)]
        codec = CODECS[seed % len(CODECS)]
        path = self.file(row.schema, [v.written for v in values], codec=codec, sync_interval=2000)

        self.open(path)
        reply = self.ask("SELECT struct(*) FROM t")
        self.assertEqual(reply["columns"][0]["type"], row.sql)
        self.assertEqual(reply["rows"], [[value.text] for value in values])

        compression = "uncompressed" if codec == "null" else codec
        copy = self.write("SELECT * FROM t", compression=compression)
        self.assertEqual(records(copy), [value.sql for value in values])
        self.assertEqual(readers(copy)[0].codec, codec)

        with_schema = self.write("SELECT * FROM t", avroSchema=row.schema)
        self.assertEqual(records(with_schema), records(path))

        # One field, down to a leaf: all else is skipped.
        expected, names = [value.sql for value in values], []
        schema = row.schema
        while isinstance(schema, dict) and schema["type"] == "record":
            field = generator.random.choice(schema["fields"])
            expected = [value[field["name"]] for value in expected]
            names.append(field["name"])
            schema = field["type"]
        pruned = self.write(f"SELECT {'.'.join(names)} AS x FROM t")
        self.assertEqual([value["x"] for value in records(pruned)], expected)

        self.open(path, avroSchema=row.schema)
        self.assertEqual(self.ask("SELECT struct(*) FROM t"), reply)

    def test_both_ways(self):
        for seed in range(60):
            with self.subTest(seed=seed):
                self.check(seed)
