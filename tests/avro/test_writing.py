"""The schemas that Graft writes, and those that it is given."""

from harness import AvroTest, enum, literal, logical, readers, record, records


class Writing(AvroTest):
    def test_the_default_schema_is_sparks(self):
        query = "SELECT 1 AS a, named_struct('d', 1.5) AS s"
        [reader] = readers(self.write(query, recordName="r", recordNamespace="x.y"))
        number = logical("fixed", "decimal", name="x.y.r.s.d.fixed", size=1, precision=2, scale=1)
        self.assertEqual(reader.codec, "snappy")
        self.assertEqual(
            reader.writer_schema, record("x.y.r", a="int", s=record("x.y.r.s", d=[number, "null"]))
        )

    def test_types_that_avro_lacks(self):
        query = """SELECT 1Y AS a, -2S AS b, INTERVAL '1-2' YEAR TO MONTH AS c,
            INTERVAL '3 04' DAY TO HOUR AS d, NULL AS e, array() AS f, double('NaN') AS g"""
        self.assertEqual(self.read(self.write(query)), self.rows(query))
        self.assertEqual(
            self.types()[:6],
            ["int", "int", "interval year to month", "interval day to hour", "void", "array<void>"],
        )

    def test_any_bytes(self):
        self.assertEqual(records(self.write("SELECT unhex('00ff80') AS b")), [{"b": b"\0\xff\x80"}])

    def test_no_rows(self):
        self.assertEqual(self.read(self.write("SELECT id FROM range(0)")), [])
        self.assertEqual(self.types(), ["bigint"])

    def test_many_blocks_from_encoded_columns(self):
        self.ask(
            "CACHE TABLE c AS SELECT id, 'k' AS k, string(nullif(id % 3, 0)) AS s FROM range(70000)"
        )
        self.assertEqual(
            records(self.write("SELECT * FROM c ORDER BY id")),
            [{"id": i, "k": "k", "s": str(i % 3) if i % 3 else None} for i in range(70000)],
        )

    def test_a_partitioned_table(self):
        path = self.new_path()
        self.ask(
            f"CREATE TABLE p USING avro OPTIONS (path {literal(path)}) PARTITIONED BY (k)"
            " AS SELECT tinyint(id) AS n, int(id % 2) AS k FROM range(4)"
        )
        self.ask("INSERT INTO p VALUES (9, 1)")
        self.assertEqual(self.rows("SELECT n FROM p WHERE k = 1 ORDER BY n"), [["1"], ["3"], ["9"]])
        self.assertEqual(sorted(row["n"] for row in records(path / "k=0")), [0, 2])

    def test_a_given_schema(self):
        schema = record(absent=["int", "null"], B=["null", "int", "long"], a=["double", "float"])
        written = self.write("SELECT 0.5F AS a, 7 AS b", avroSchema=schema)
        self.assertEqual(records(written), [{"absent": None, "B": 7, "a": 0.5}])

    def test_refusals(self):
        union = record(a=["int", "string"])
        pair = {"type": "fixed", "name": "f", "size": 2}
        cents = logical("bytes", "decimal", precision=9, scale=2)
        for columns, options, cause in [
            ("1 + 1", {}, r"the name `\(1 \+ 1\)`"),
            ("map(1, 2) AS m", {}, "cannot hold `m` of the type MAP<INT, INT>"),
            ("make_interval(1) AS i", {}, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"),
            ("1 AS a", {"compression": "lz4"}, "the codec `lz4` is not"),
            ("1 AS a", {"recordNamespace": "a-b"}, "the name `a-b`"),
            ("1 AS a", {"positionalFieldMatching": "true"}, "no option"),
            ("1L AS a", {"avroSchema": record(a="int")}, "cannot be written as int"),
            ("1.234 AS a", {"avroSchema": record(a=cents)}, r"as decimal\(9,2\)"),
            ("1 AS a, 2 AS b", {"avroSchema": record(a="int")}, "no field of its own for `b`"),
            ("1 AS a", {"avroSchema": record(a="int", b="int")}, "lacks `b`"),
            ("int(NULL) AS a", {"avroSchema": record(a="int")}, "AVRO_CANNOT_WRITE_NULL_FIELD"),
            ("'C' AS a", {"avroSchema": record(a=enum("e", "A"))}, "`C` is not a symbol"),
            ("X'00' AS a", {"avroSchema": record(a=pair)}, "1 bytes, and not 2"),
            ("struct(1 AS member0, 'x' AS member1) AS a", {"avroSchema": union}, "2 of its"),
        ]:
            with self.subTest(cause), self.refused(cause):
                self.write(f"SELECT {columns}", **options)
