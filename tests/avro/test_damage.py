"""Files that are cut short or damaged."""

import random
import re

from harness import CODECS, MARKER, AvroTest, Refused, array, container, enum, logical, long, record
from random_data import Generator

HUGE = long(2**62)


class Damage(AvroTest):
    def expect(self, data, cause, queries=("SELECT * FROM t", "SELECT count(*) FROM t")):
        path = self.saved(data)
        for query in queries:
            with self.subTest(cause), self.refused(f"{re.escape(str(path))} as Avro: .*{cause}"):
                self.open(path)
                self.rows(query)

    def test_cut_anywhere_but_between_blocks(self):
        data = container(record(a="string"), (1, b"\2x"), (2, b"\2y\2z"))
        for size in range(1, len(data)):
            if not data[:size].endswith(MARKER):
                self.expect(data[:size], "cut short" if size >= 4 else "does not start")

    def test_huge_lengths(self):
        text, numbers = record(a="string"), record(a=array("int"))
        self.expect(b"Obj\1" + HUGE + b"\0" * 50, "cut short")
        self.expect(b"Obj\1" + long(1) + HUGE, "cut short")
        self.expect(container(text) + long(1) + HUGE + MARKER, "cut short")
        self.expect(container(text) + long(1) + long(-1) + MARKER, "cut short")
        self.expect(container(text, (2**62, b"\0")), "more values than it holds")
        self.expect(container(text, (-1, b"\0")), "more values than it holds")
        self.expect(container(text, (1, HUGE)), "past the end")
        self.expect(container(text, (1, long(-1))), "past the end")
        self.expect(container(numbers, (1, HUGE)), "more values than it holds")
        self.expect(container(numbers, (1, long(-(2**63)) + HUGE)), "more values than it holds")
        self.expect(container(record(a=array("null")), (1, HUGE + b"\0")), "take no bytes")
        self.expect(container(record(a="null"), (2**62, b"")), "take no bytes")
        four_gigabytes = b"\xff\xff\xff\xff\x0f" + b"\0" * 8
        self.expect(container(text, (1, four_gigabytes), codec="snappy"), "block is damaged")

    def test_bad_values(self):
        for kind, data, cause in [
            ("long", b"\xff" * 11, "more than 64 bits"),
            ("int", HUGE, "more than 32 bits"),
            ("int", b"\0\0", "more bytes than its rows take"),
            ("boolean", b"\2", "neither 0 nor 1"),
            (["null", "int"], long(2), "index is out of range"),
            (enum("e", "A"), long(-1), "index is out of range"),
            (logical("long", "timestamp-millis"), HUGE, "out of the range of TIMESTAMP"),
            (logical("bytes", "decimal", precision=2), long(1) + b"\x64", "out of the range"),
            (logical("bytes", "decimal", precision=38), long(17) + b"\1" + bytes(16), "the range"),
        ]:
            self.expect(container(record(a=kind), (1, data)), cause, ["SELECT * FROM t"])

    def test_bad_schemas(self):
        doubling = record("r0", a="null")
        for level in range(1, 60):
            doubling = record(f"r{level}", a=doubling, b=f"r{level - 1}")
        deep = '{"type":"array","items":' * 20_000 + '"int"' + "}" * 20_000
        for schema, cause in [
            ("", "malformed"),
            ({"type": "record", "name": "r"}, "'fields' not found"),
            (record(a="integer"), "no type `integer`"),
            (record(a=[]), "union of nothing"),
            (record(a={"type": "fixed", "name": "f", "size": -1}), "bad size"),
            (record(a=enum("e", "A"), b=enum("e", "B")), "defines `e` twice"),
            (doubling, "200,000 types"),
            (deep, "200 deep"),
        ]:
            self.expect(container(schema), cause)

    def test_a_damaged_marker_hides_no_block(self):
        block = (1, long(100_000) + b"x" * 100_000)
        data = container(record(a="string"), *[block] * 8)
        for marker in re.finditer(MARKER, data):
            self.expect(data[: marker.start()] + b"!" + data[marker.start() + 1 :], "marker")

    def test_compressed_blocks_that_end_early(self):
        schema = record(a="string")
        for codec in CODECS[1:]:
            path = self.file(schema, [{"a": "abc" * 9}], codec=codec, sync_marker=MARKER)
            stored = path.read_bytes().split(MARKER)[1][2:]
            for size in (0, len(stored) // 2):
                self.expect(container(schema, (1, stored[:size]), codec=codec), "is damaged")

    def test_a_checksum(self):
        data = self.file(record(a="string"), [{"a": "hello"}], codec="snappy").read_bytes()
        self.expect(data.replace(b"hello", b"jello"), "checksum")

    def test_random_damage_gives_rows_or_names_the_file(self):
        for seed in range(40):
            chance = random.Random(seed)
            row = Generator(chance).record(depth=3, width=5)
            rows = [row.draw().written for _ in range(20)]
            codec = chance.choice(["null", chance.choice(CODECS)])
            good = self.file(row.schema, rows, codec=codec, sync_marker=MARKER).read_bytes()
            for _ in range(15):
                data = bytearray(good)
                data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
                path = self.saved(data)
                try:
                    self.assertEqual(len(self.read(path)), len(rows))
                except Refused as error:
                    self.assertIn(str(path), str(error))
