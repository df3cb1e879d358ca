import resource
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from harness import ParquetTest, random_table, view_sql


class Reading(ParquetTest):
    def test_every_type(self):
        pair = pa.struct({"n": pa.int8(), "s": pa.string()})
        cases = [
            (pa.null(), None, "void", None),
            (pa.bool_(), True, "boolean", "true"),
            (pa.int8(), -128, "tinyint", "-128"),
            (pa.uint8(), 255, "smallint", "255"),
            (pa.uint16(), 65535, "int", "65535"),
            (pa.uint32(), 2**32 - 1, "bigint", "4294967295"),
            (pa.uint64(), 2**64 - 1, "decimal(20,0)", "18446744073709551615"),
            (pa.float16(), 1.5, "float", "1.5"),
            (pa.float32(), -0.0, "float", "-0.0"),
            (pa.float64(), float("nan"), "double", "NaN"),
            (pa.decimal128(5, 2), Decimal("-1.25"), "decimal(5,2)", "-1.25"),
            (pa.decimal256(38, 2), Decimal("-1.25"), "decimal(38,2)", "-1.25"),
            (pa.string(), "longer than twelve bytes", "string", "longer than twelve bytes"),
            (pa.large_string(), "", "string", ""),
            (pa.dictionary(pa.int8(), pa.string()), "x", "string", "x"),
            (pa.binary(2), b"ab", "binary", "ab"),
            (pa.date32(), -1, "date", "1969-12-31"),
            (pa.timestamp("s", "UTC"), 1, "timestamp", "1970-01-01 00:00:01"),
            (pa.timestamp("ms", "UTC"), 1, "timestamp", "1970-01-01 00:00:00.001"),
            (pa.timestamp("ns"), -1, "timestamp_ntz", "1969-12-31 23:59:59.999999"),
            (pa.duration("s"), 61, "interval day to second", "0 00:01:01.000000000"),
            (pa.list_view(pa.int32()), [1, None], "array<int>", "[1,null]"),
            (pa.list_(pa.int32(), 1), [1], "array<int>", "[1]"),
            (
                pa.list_(pair),
                [(1, "x"), None],
                "array<struct<n:tinyint,s:string>>",
                '[{"n":1,"s":"x"},null]',
            ),
            (
                pa.map_(pa.int32(), pa.list_(pa.int64())),
                [(1, []), (2, [3])],
                "map<int,array<bigint>>",
                "{1:[],2:[3]}",
            ),
        ]
        self.result("SET spark.sql.session.timeZone=UTC")
        for kind, value, name, text in cases:
            with self.subTest(kind):
                self.view(self.save({"c": pa.array([None, value, None], kind)}, row_group_size=2))
                self.assertEqual(self.types("SELECT * FROM t"), [name])
                self.assertEqual(self.rows("SELECT * FROM t"), [[None], [text], [None]])

    def test_every_codec_encoding_and_page_size(self):
        self.start("--threads", "1")
        table = random_table(5000)
        plain = {"use_dictionary": False}
        for options in [
            *({"compression": codec} for codec in ["none", "gzip", "brotli", "zstd", "lz4"]),
            {"data_page_version": "2.0", "max_rows_per_page": 700, "write_page_index": True},
            {"data_page_size": 300, "write_batch_size": 37, "row_group_size": 1999},
            {"dictionary_pagesize_limit": 2000, "store_decimal_as_integer": True},
            {**plain, "column_encoding": {"i": "DELTA_BINARY_PACKED", "s": "DELTA_BYTE_ARRAY"}},
            {
                **plain,
                "column_encoding": {"d": "BYTE_STREAM_SPLIT", "s": "DELTA_LENGTH_BYTE_ARRAY"},
            },
        ]:
            self.view(self.save(table, **options))
            for condition, mask in {
                "true": pc.is_valid(table["id"]),
                "i > 0": pc.greater(table["i"], 0),
                "i = 7 AND b": pc.and_(pc.equal(table["i"], 7), table["b"]),
                "id IN (3, 2500, 4999)": pc.is_in(table["id"], pa.array([3, 2500, 4999])),
            }.items():
                with self.subTest(condition, **options):
                    written = self.write(f"SELECT * FROM t WHERE {condition}")
                    self.assert_holds(written, table.filter(mask))

    def test_threads_share_one_large_row_group(self):
        rows = 600_001
        lists = pa.ListArray.from_arrays(range(rows + 1), pa.array(range(rows)))
        self.start("--threads", "2")
        self.view(self.save({"n": lists.values, "l": lists}))
        query = "SELECT count(*), sum(n) FROM t WHERE n >= 7 AND n = l[0]"
        self.assertEqual(self.rows(query), [[str(rows - 7), str(sum(range(7, rows)))]])

    def test_the_legacy_calendar(self):
        def legacy(values, kind, notes):
            table = pa.table({"c": pa.array(values, kind)}).replace_schema_metadata(notes)
            self.view(self.save(table))

        version = "org.apache.spark.version"
        days = [-719164, -354280, -141428, -141427]
        dates = [["0001-01-01"], ["1000-01-01"], ["1582-10-04"], ["1582-10-15"]]
        for notes in [
            {version: "2.4.8"},
            {version: "4.1.0", "org.apache.spark.legacyDateTime": ""},
        ]:
            legacy(days, pa.date32(), notes)
            self.assertEqual(self.rows("SELECT * FROM t"), dates)
            self.assertEqual(self.rows("SELECT * FROM t WHERE c = DATE '1000-01-01'"), [dates[1]])
            legacy([0, -(10**16)], pa.timestamp("us", "UTC"), notes)
            self.assert_error("SELECT * FROM t", "FAILED_READ_FILE", "legacy calendar")
        legacy(days[:1], pa.date32(), {version: "3.0.0"})
        self.assertEqual(self.rows("SELECT * FROM t"), [["0000-12-30"]])

    def test_more_files_than_may_be_open(self):
        first = self.save({"n": [1, 2]}, self.folder / "many" / "0.parquet")
        for i in range(1, 10_000):
            first.with_stem(str(i)).hardlink_to(first)
        self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)))
        self.assertEqual(self.rows(f"SELECT sum(n) FROM parquet.`{first.parent}`"), [["30000"]])

    def test_a_view_sees_a_file_that_was_replaced(self):
        path = self.save({"n": [1]})
        self.view(path)
        self.assertEqual(self.rows("SELECT * FROM t WHERE n > 1"), [])
        self.save({"other": ["x", "y"], "n": [1, 2]}, path)
        self.assertEqual(self.rows("SELECT * FROM t WHERE n > 1"), [["2"]])

    def test_pages_count_toward_the_memory_limit(self):
        path = self.save({"s": ["x" * 20_000_000]}, use_dictionary=False)
        self.start("--memory-limit", "8M")
        error = self.answer(f"SELECT length(s) FROM parquet.`{path}`")["error"]
        self.assertIn("memory", error["message"])

    def test_a_checksum_finds_a_changed_value(self):
        path = self.save(
            {"s": ["value"]}, compression="none", write_page_checksum=True, write_statistics=False
        )
        path.write_bytes(path.read_bytes().replace(b"value", b"valve"))
        self.assert_error(f"SELECT * FROM parquet.`{path}`", "FAILED_READ_FILE", str(path))

    def test_damage_gives_an_error_or_all_the_rows(self):
        """Without checksums a changed value cannot be noticed, but no row may go missing."""
        columns = {"s": ["a", "b", "c", None, "a"], "l": [[1], [], None, [2, 3], []]}
        source = self.save(columns, store_schema=False, compression="none")
        self.assertEqual(pq.read_metadata(source).num_rows, 5)
        good = source.read_bytes()
        for at in range(len(good)):
            if at % 16 == 0:
                (path := self.new_path()).write_bytes(good[:at])
                self.assert_error(view_sql(path), "FAILED_READ_FILE", str(path))
            for flip in [0x02, 0xFF]:
                path = self.new_path()
                path.write_bytes(good[:at] + bytes([good[at] ^ flip]) + good[at + 1 :])
                answer = self.answer(f"SELECT * FROM parquet.`{path}`")
                if "error" in answer:
                    self.assertIn(str(path), answer["error"]["message"])
                else:
                    self.assertEqual(len(answer["rows"]), 5, at)
