"""The files of apache/parquet-testing, which are not part of the project."""

import os
import unittest
from pathlib import Path

import pyarrow as pa
from harness import ParquetTest, files_in, read

FILES = files_in(Path(os.environ["PARQUET_FILES"]))


@unittest.skipUnless(FILES, "no files")
class PublicFiles(ParquetTest):
    def test_each_reads_as_pyarrow_reads_it(self):
        self.start("--threads", "1")
        for file in FILES:
            with self.subTest(file.name):
                expected = read(file)
                if file.name == "int96_from_spark.parquet":
                    # The last value overflowed in Spark's writer. This is what Spark reads.
                    micros = expected["a"].cast(pa.int64()).to_pylist()
                    micros[-1] = 9089380393200000000
                    expected = pa.table({"a": pa.array(micros, pa.timestamp("us"))})
                self.assert_holds(self.write(f"SELECT * FROM parquet.`{file}`"), expected)
