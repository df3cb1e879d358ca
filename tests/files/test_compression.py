import bz2
import gzip
import lzma
import random

import pyarrow as pa
from harness import FilesTest, overwrite, view

CODECS = {"gz": gzip.compress, "zst": lambda data: pa.compress(data, "zstd", asbytes=True)}


def lines(count):
    numbers = random.Random(1)
    return b"".join(b'{"n":%d,"x":%d}\n' % (n, numbers.getrandbits(60)) for n in range(count))


class Compression(FilesTest):
    def test_frames_end_to_end(self):
        data = lines(30_000)
        for extension, pack in CODECS.items():
            self.put(f"a.json.{extension}", pack(data[:99]) + pack(b"") + pack(data[99:]))
            session = self.session("--table", f"t=a.json.{extension}")
            self.assertEqual(session.rows("SELECT count(*), sum(n) FROM t"), ["30000|449985000"])

    def test_the_bytes_decide_and_padding_is_no_damage(self):
        self.put("a.json", gzip.compress(b'{"n":1}') + bytes(600))
        self.assertEqual(self.read("a.json"), ["1"])

    def test_a_cut_anywhere_is_an_error(self):
        for extension, pack in CODECS.items():
            whole = pack(lines(3))
            name = f"a.json.{extension}"
            for size in range(1, len(whole)):
                self.put(name, whole[:size])
                self.refused(f"SELECT * FROM json.`{name}`", "FAILED_READ_FILE", name, "cut short")

    def test_damage(self):
        whole = gzip.compress(lines(3))
        for damaged in [whole[:-8] + b"\1\2\3\4" + whole[-4:], whole + b"more"]:
            self.put("a.json.gz", damaged)
            self.refused(view("a.json.gz"), "FAILED_READ_FILE", "a.json.gz", "damaged")

    def test_other_codecs_are_named(self):
        self.put("a.json.bz2", bz2.compress(lines(3)))
        self.put("b.json", lzma.compress(lines(3)))
        self.refused(view("a.json.bz2"), "CODEC_NOT_AVAILABLE", "bzip2")
        self.refused(view("b.json"), "CODEC_NOT_AVAILABLE", "xz")

    def test_others_read_what_is_written(self):
        self.put("in.json", lines(30_000))
        for codec, extension in [("gzip", "gz"), ("zstd", "zst")]:
            query = f"OPTIONS (compression '{codec}') SELECT * FROM json.`in.json` ORDER BY n"
            self.sql.run(overwrite(codec, query))
            parts = sorted((self.folder / codec).glob(f"part-*.json.{extension}"))
            text = b"".join(pa.input_stream(part, compression=codec).read() for part in parts)
            self.assertEqual(text, lines(30_000))
