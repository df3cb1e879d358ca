"""The size of cached TPC-H lineitem, beside Arrow arrays and a vector of structs."""

import argparse
import ctypes
from collections.abc import Iterator

from tools.bench.engines import Graft
from tools.bench.tpc.data import Suite

TEXTS = ["l_returnflag", "l_linestatus", "l_shipinstruct", "l_shipmode", "l_comment"]
# Three int64 keys, an int32, four decimal128 and three date32. No column has NULLs.
ARROW_FIXED_BYTES = 3 * 8 + 4 + 4 * 16 + 3 * 4
ARROW_OFFSET_BYTES = 4


class LineItem(ctypes.Structure):
    """As a C++ program would have it, with libstdc++'s strings."""

    _fields_ = [
        ("keys", ctypes.c_int64 * 3),
        ("amounts", ctypes.c_double * 4),
        ("line_number", ctypes.c_int32),
        ("dates", ctypes.c_int32 * 3),
        ("flags", ctypes.c_char * 2),
        ("strings", ctypes.c_void_p * 4 * 3),
    ]


def heap_bytes(column: str) -> str:
    """Up to 15 bytes are inside a string; glibc adds 8 to the others, and rounds up to 16."""
    size = f"octet_length({column})"
    return f"if({size} > 15, ({size} + 1 + 8 + 15) DIV 16 * 16, 0)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has only the --scale of the TPC suites."""


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    path = Suite("tpch", arguments.cache).tables(arguments.scale)["lineitem"]
    with Graft(arguments) as graft:

        def total(per_row: str) -> int:
            return int(str(graft.run(f"SELECT sum({per_row}) FROM lineitem").rows[0][0]))

        graft.add_table("lineitem", path, cached=False)
        checksum = "CAST(hash(*) AS BIGINT)"
        expected = total(checksum)
        graft.run("CACHE TABLE lineitem")
        if total(checksum) != expected:
            yield "The cached lineitem differs from its file."
        rows = total("1")
        texts = " + ".join(f"{ARROW_OFFSET_BYTES} + octet_length({text})" for text in TEXTS)
        arrow = total(f"{ARROW_FIXED_BYTES} + {texts}")
        structs = total(" + ".join([str(ctypes.sizeof(LineItem)), *map(heap_bytes, TEXTS)]))
        columns = graft.run("SELECT `column`, bytes, encodings FROM caches()").rows

    print(f"\nCached TPC-H lineitem, SF{arguments.scale:g}: bytes a row, and partitions")
    cached = 0
    for column, size, encodings in columns:
        cached += int(str(size))
        print(f"{column:<18}{int(str(size)) / rows:7.1f}  {encodings}")
    print(f"{'cached':<18}{cached / rows:7.1f}")
    for title, size_there in [("Arrow arrays", arrow), ("vector of structs", structs)]:
        print(f"{title:<18}{size_there / rows:7.1f}  {size_there / cached:.2f} times the cache")
