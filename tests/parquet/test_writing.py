import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import ParquetTest, files_in, random_table, read

EVERY_TYPE = """
    SELECT true AS b, -128Y AS y, 7S AS h, 1 AS i, -1L AS l, -0.0F AS f, double('NaN') AS d,
      -1.25 AS d9, -1234567890.25 AS d18, -12345678901234567890.25 AS d38, 'é' AS s, X'61' AS x,
      DATE '0001-01-01' AS day, TIMESTAMP '1500-01-02 03:04:05.6' AS ts,
      TIMESTAMP_NTZ '2024-01-02 03:04:05' AS ntz, INTERVAL '-1-2' YEAR TO MONTH AS ym,
      INTERVAL '3' HOUR AS hours, NULL AS nothing, array() AS empty,
      make_interval(1, 2, 3) AS named,
      map(INTERVAL '1' MONTH, array(named_struct('i', make_interval(0, 0, 1), 'a b', NULL))) AS deep
"""


class Writing(ParquetTest):
    def setUp(self):
        super().setUp()
        self.start("--threads", "1")

    def chunk(self, folder, leaf=0):
        return pq.read_metadata(files_in(folder)[0]).row_group(0).column(leaf)

    def test_every_type_comes_back(self):
        for query in [
            EVERY_TYPE,
            EVERY_TYPE + " LIMIT 0",
            f"SELECT v.* FROM range(3) LEFT JOIN ({EVERY_TYPE}) v ON id = 1",
        ]:
            folder = self.write(query)
            self.assertEqual(self.result(f"SELECT * FROM parquet.`{folder}`"), self.result(query))
            read(files_in(folder)[0]).validate(full=True)

    def test_spark_is_told_of_intervals_but_not_of_names(self):
        notes = pq.read_metadata(files_in(self.write(EVERY_TYPE))[0]).metadata
        fields = json.loads(notes[b"org.apache.spark.sql.parquet.row.metadata"])["fields"]
        types = {field["name"]: field["type"] for field in fields}
        self.assertEqual((types["hours"], types["named"]), ("interval hour", "binary"))

    def test_random_rows_from_a_file_and_from_the_cache(self):
        table = pa.concat_tables([random_table(3000)] * 9)
        self.view(self.save(table))
        self.assert_holds(self.write("SELECT * FROM t"), table)
        self.result("CACHE TABLE t")
        self.assert_holds(self.write("SELECT * FROM t"), table)
        self.assert_holds(self.write("SELECT * FROM t WHERE b"), table.filter(table["b"]))

    def test_dictionaries_that_fill_up_and_several_row_groups(self):
        rows = 600_000
        folder = self.write(
            f"""SELECT id, id div 8 AS runs, id % 3 AS few, string(id div 4) AS s,
                  if(id < 30000, NULL, id % 700) AS late FROM range({rows})"""
        )
        ids = pa.array(range(rows))

        def remainder(divisor):
            return pc.subtract(ids, pc.multiply(pc.divide(ids, divisor), divisor))

        expected = {
            "id": ids,
            "runs": pc.divide(ids, 8),
            "few": remainder(3),
            "s": pc.divide(ids, 4),
            "late": pc.if_else(pc.less(ids, 30000), None, remainder(700)),
        }
        self.assert_holds(folder, pa.table(expected))
        self.assertEqual(pq.read_metadata(files_in(folder)[0]).num_row_groups, 3)
        self.assertFalse(self.chunk(folder, 0).has_dictionary_page)
        self.assertTrue(self.chunk(folder, 2).has_dictionary_page)
        self.view(folder)
        self.assertEqual(
            self.rows("SELECT late FROM t WHERE s = '70001'"), [["4"], ["5"], ["6"], ["7"]]
        )

    def test_compression(self):
        self.assertEqual(self.chunk(self.write("SELECT 1 AS n")).compression, "SNAPPY")
        for name in ["uncompressed", "GZIP", "zstd", "brotli", "lz4", "lz4_raw"]:
            folder = self.write("SELECT id FROM range(5000)", f"OPTIONS (compression '{name}')")
            self.assert_holds(folder, pa.table({"id": range(5000)}))
            self.assertEqual(self.rows(f"SELECT max(id) FROM parquet.`{folder}`"), [["4999"]])
            if not name.startswith("lz4"):
                self.assertEqual(self.chunk(folder).compression, name.upper())

    def test_statistics_and_page_index(self):
        folder = self.write(
            """SELECT * FROM VALUES (-5, 0D, 1D, 'b', -1.5), (NULL, 0D, double('NaN'), 'é', NULL),
                 (9, 0D, 2D, repeat('a', 99), 1e20BD) AS v(n, zero, nan, s, wide)"""
        )
        n, zero, nan, s, wide = (self.chunk(folder, leaf).statistics for leaf in range(5))
        self.assertEqual((n.min, n.max, n.null_count), (-5, 9, 1))
        self.assertEqual(repr((zero.min, zero.max)), "(-0.0, 0.0)")
        self.assertFalse(nan.has_min_max)
        self.assertEqual((s.min, s.max), ("a" * 64, "é"))
        self.assertEqual((wide.min, wide.max), (-1.5, 10**20))
        self.assertTrue(self.chunk(folder).has_column_index and self.chunk(folder).has_offset_index)

    def test_memory_is_bounded(self):
        self.start("--threads", "1", "--memory-limit", "64M")
        query = "SELECT concat(id, repeat('x', 1000)) AS s FROM range(100000)"
        folder = self.write(query, "OPTIONS (compression 'none')")
        self.assertEqual(self.rows(f"SELECT count(s) FROM parquet.`{folder}`"), [["100000"]])

    def test_refusals(self):
        into = f"INSERT OVERWRITE DIRECTORY '{self.new_path()}' USING parquet"
        for rest, error_class in [
            (
                "OPTIONS (compression 'lzo') SELECT 1",
                "CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
            ),
            ("SELECT struct() AS s", "EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE"),
            ("SELECT named_struct('a', 1, 'A', 2) AS s", "COLUMN_ALREADY_EXISTS"),
        ]:
            self.assert_error(f"{into} {rest}", error_class)
