from decimal import Decimal

import pyarrow as pa
from harness import ParquetTest, view_sql

MISMATCH = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"


class Schemas(ParquetTest):
    def folder_of(self, *tables):
        folder = self.new_path()
        for i, table in enumerate(tables):
            self.save(table, folder / f"{i}.parquet")
        return folder

    def test_columns_are_matched_by_name(self):
        folder = self.folder_of(
            {"n": pa.array([], pa.int64())}, {"s": [None], "n": [1]}, {"S": ["x"]}
        )
        self.view(folder)
        self.assertEqual(self.types("SELECT * FROM t"), ["bigint", "string"])
        self.assertEqual(self.rows("SELECT * FROM t ORDER BY s"), [["1", None], [None, "x"]])
        self.assertEqual(self.rows("SELECT s FROM t WHERE n IS NULL"), [["x"]])
        unmerged = view_sql(folder, options=", mergeSchema false")
        self.assert_error(unmerged, "CANNOT_MERGE_SCHEMAS", "`s`")

    def test_fields_are_merged_at_any_depth(self):
        self.view(
            self.folder_of({"n": [1], "l": [[{"a": 1}, None]]}, {"n": [2], "l": [[{"b": "x"}]]})
        )
        self.assertEqual(self.types("SELECT l FROM t"), ["array<struct<a:bigint,b:string>>"])
        self.assertEqual(
            self.rows("SELECT l FROM t ORDER BY n"),
            [['[{"a":1,"b":null},null]'], ['[{"a":null,"b":"x"}]']],
        )
        self.assertEqual(self.rows("SELECT l.b FROM t ORDER BY n"), [["[null,null]"], ['["x"]']])

    def test_types_widen_across_files(self):
        for a, b, merged, values in [
            (pa.int32(), pa.int64(), "bigint", ["-3", "4"]),
            (pa.int16(), pa.int8(), "smallint", ["-3", "4"]),
            (pa.float32(), pa.float64(), "double", ["-3.0", "4.0"]),
            (pa.int32(), pa.float32(), "double", ["-3.0", "4.0"]),
            (pa.decimal128(5, 2), pa.decimal128(18, 0), "decimal(20,2)", ["-3.00", "4.00"]),
            (pa.int32(), pa.decimal128(3, 1), "decimal(11,1)", ["-3.0", "4.0"]),
        ]:
            with self.subTest(merged):
                self.view(self.folder_of({"c": pa.array([-3], a)}, {"c": pa.array([4], b)}))
                self.assertEqual(self.types("SELECT * FROM t"), [merged])
                self.assertEqual(self.rows("SELECT * FROM t ORDER BY c"), [[v] for v in values])
                self.assertEqual(self.rows("SELECT * FROM t WHERE c = -3"), [values[:1]])

    def test_no_merge_changes_a_value(self):
        for a, b in [
            ([1], ["1"]),
            ([1], [1.0]),
            (pa.array([1], pa.decimal128(38, 0)), [Decimal("0.5")]),
            (pa.array([1], pa.timestamp("us")), pa.array([1], pa.timestamp("us", "UTC"))),
            ([[1]], [{"a": 1}]),
        ]:
            folder = self.folder_of({"c": a}, {"c": b})
            self.assert_error(view_sql(folder), "CANNOT_MERGE_SCHEMAS", "1.parquet")

    def test_a_declared_schema(self):
        path = self.save({"n": pa.array([7], pa.int32()), "p": [{"a": 1, "b": 2}], "s": [b"x"]})
        self.view(path, "(S STRING, n DECIMAL(12,2), p STRUCT<B: BIGINT, c: INT>, other DATE)")
        self.assertEqual(self.rows("SELECT * FROM t"), [["x", "7.00", '{"B":2,"c":null}', None]])
        for column in [
            "n SMALLINT",
            "n FLOAT",
            "n DECIMAL(9,0)",
            "n ARRAY<INT>",
            "p STRUCT<a: INT>",
        ]:
            self.view(path, f"({column})")
            self.assert_error("SELECT * FROM t", MISMATCH, str(path))

    def test_what_sql_cannot_hold(self):
        twice = self.save(pa.table([[1], [2]], names=["n", "n"]))
        self.assert_error(view_sql(twice), "COLUMN_ALREADY_EXISTS")
        path = self.save({"n": [1], "w": pa.array([None], pa.decimal256(50, 0))})
        self.assert_error(view_sql(path), "PARQUET_TYPE_ILLEGAL", "`w`")
        self.view(path, "(n BIGINT)")
        self.assertEqual(self.rows("SELECT * FROM t"), [["1"]])
