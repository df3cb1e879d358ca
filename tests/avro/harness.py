"""A `graft sql` process to talk to, and fastavro to write and read its files."""

import io
import itertools
import json
import os
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

import fastavro
import pyarrow

CODECS = ["null", "deflate", "snappy", "zstandard", "bzip2"]
MARKER = b"0123456789abcdef"


def encoded(schema, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def long(value):
    return encoded("long", value)


def checksum(data):
    return zlib.crc32(data).to_bytes(4, "big")


def write_snappy(out, data, level):
    out.write(encoded("bytes", pyarrow.compress(data, "snappy", asbytes=True) + checksum(data)))


def read_snappy(file):
    block = fastavro.schemaless_reader(file, "bytes")
    digits = 1 + next(i for i, byte in enumerate(block) if byte < 0x80)
    size = sum((byte & 0x7F) << 7 * i for i, byte in enumerate(block[:digits]))
    data = pyarrow.decompress(block[:-4], size, "snappy", asbytes=True)
    assert checksum(data) == block[-4:]
    return io.BytesIO(data)


def write_zstandard(out, data, level):
    out.write(encoded("bytes", pyarrow.compress(data, "zstd", asbytes=True)))


def read_zstandard(file):
    block = pyarrow.py_buffer(fastavro.schemaless_reader(file, "bytes"))
    return io.BytesIO(pyarrow.input_stream(block, compression="zstd").read())


# fastavro leaves these two codecs to other packages; pyarrow has both.
fastavro.write._write.BLOCK_WRITERS.update(snappy=write_snappy, zstandard=write_zstandard)
fastavro.read.BLOCK_READERS.update(snappy=read_snappy, zstandard=read_zstandard)


def record(name="row", /, **fields):
    """A field is a type, or a pair of a type and the field's other attributes."""
    pairs = {key: f if isinstance(f, tuple) else (f, {}) for key, f in fields.items()}
    members = [{"name": key, "type": kind, **more} for key, (kind, more) in pairs.items()]
    return {"type": "record", "name": name, "fields": members}


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


def array(items):
    return {"type": "array", "items": items}


def enum(name, *symbols, **more):
    return {"type": "enum", "name": name, "symbols": list(symbols), **more}


def literal(value):
    text = json.dumps(value) if isinstance(value, dict | list) else str(value)
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def listed(options):
    return ", ".join(f"{key} {literal(value)}" for key, value in options.items())


class Refused(Exception):
    pass


class AvroTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.numbers = itertools.count()
        options = ["--format=json", "--keep-going", "--threads=2", "--memory-limit=1G"]
        command = [os.environ["GRAFT"], "sql", *options, "--set=spark.sql.session.timeZone=UTC"]
        cls.graft = cls.enterClassContext(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )

    def ask(self, statement):
        self.graft.stdin.write(f"{statement};\n".encode())
        self.graft.stdin.flush()
        reply = json.loads(self.graft.stdout.readline().decode(errors="replace"))
        if "error" in reply:
            raise Refused("[{class}] {message}".format(**reply["error"]))
        return reply

    def refused(self, pattern):
        return self.assertRaisesRegex(Refused, pattern)

    def new_path(self):
        return self.folder / f"{next(self.numbers)}.avro"

    def file(self, schema, rows, path=None, **options):
        path = path or self.new_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as out:
            fastavro.writer(out, schema, rows, **options)
        return path

    def saved(self, data):
        (path := self.new_path()).write_bytes(data)
        return path

    def files(self, *tables):
        folder = self.new_path()
        for number, (schema, rows) in enumerate(tables):
            self.file(schema, rows, folder / f"{number}.avro")
        return folder

    def open(self, path, columns="", **options):
        """As the view `t`."""
        options = listed({"path": path, **options})
        self.ask(f"CREATE OR REPLACE TEMPORARY VIEW t {columns} USING avro OPTIONS ({options})")

    def rows(self, query="SELECT * FROM t"):
        return self.ask(query)["rows"]

    def types(self):
        return [column["type"] for column in self.ask("SELECT * FROM t LIMIT 0")["columns"]]

    def read(self, path, columns="", **options):
        self.open(path, columns, **options)
        return self.rows()

    def write(self, query, **options):
        folder = self.new_path()
        using = f"USING avro OPTIONS ({listed(options)})" if options else "USING avro"
        self.ask(f"INSERT OVERWRITE DIRECTORY {literal(folder)} {using} {query}")
        return folder


def readers(path):
    files = sorted(path.glob("*.avro")) if path.is_dir() else [path]
    return [fastavro.reader(io.BytesIO(file.read_bytes())) for file in files]


def records(path):
    return [row for reader in readers(path) for row in reader]


def container(schema, *blocks, codec="null", metadata=None):
    """A file put together by hand, from pairs of a row count and stored bytes."""
    text = schema if isinstance(schema, str) else json.dumps(schema)
    entries = {"avro.schema": text, "avro.codec": codec, **(metadata or {})}
    header = b"Obj\1" + encoded({"type": "map", "values": "string"}, entries)
    parts = [long(rows) + encoded("bytes", data) for rows, data in blocks]
    return b"".join(part + MARKER for part in [header, *parts])
