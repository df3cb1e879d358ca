"""Types, evolved schemas and large files."""

import os
import subprocess
from decimal import Decimal

from harness import CODECS, AvroTest, array, container, encoded, enum, logical, long, record


def decimal(precision, scale):
    return logical("bytes", "decimal", precision=precision, scale=scale)


class Types(AvroTest):
    def test_unions(self):
        schema = record(a=["int", "long"], b=["float", "null", "double"], c=["string"], d="null")
        rows = [dict(a=1, b=("float", 0.5), c="x"), dict(a=2**40, b=None, c="y")]
        self.assertEqual(
            self.read(self.file(schema, rows)),
            [["1", "0.5", "x", None], [str(2**40), None, "y", None]],
        )
        self.assertEqual(self.types(), ["bigint", "double", "string", "void"])

    def test_one_member_of_a_union(self):
        rows = [{"u": 1}, {"u": "x"}, {"u": None}]
        self.open(self.file(record(u=["int", "null", "string"]), rows))
        self.assertEqual(self.rows("SELECT u.member1 FROM t"), [[None], ["x"], [None]])

    def test_other_logical_types_are_their_plain_types(self):
        schema = record(
            a=logical("long", "timestamp-nanos"),
            b=logical("int", "time-millis"),
            c=logical("string", "uuid"),
            d=decimal(2, 3),
            e=logical("string", "date"),
        )
        self.open(self.saved(container(schema)))
        self.assertEqual(self.types(), ["bigint", "int", "string", "binary", "string"])
        self.assertEqual(self.rows(), [])

    def test_names_in_namespaces(self):
        inner = record("b.item", x=enum("kind", "B"), y="kind", z="a.kind")
        schema = record(k=enum("kind", "A"), i=inner, j="kind") | {"namespace": "a"}
        path = self.file(schema, [dict(k="A", i=dict(x="B", y="B", z="A"), j="A")])
        self.assertEqual(self.read(path), [["A", '{"x":"B","y":"B","z":"A"}', "A"]])

    def test_runs_of_items_with_their_sizes(self):
        data = long(-2) + long(2) + long(1) + long(2) + long(1) + long(3) + long(0) + long(7)
        path = self.saved(container(record(a=array("int"), b="int"), (1, data)))
        self.assertEqual(self.read(path), [["[1,2,3]", "7"]])
        self.assertEqual(self.rows("SELECT b FROM t"), [["7"]])

    def test_what_sql_cannot_hold_is_refused(self):
        for schema, cause in [
            (record("node", next=["null", "node"]), "recursive: the record `node`"),
            (record(a=decimal(39, 0)), r"decimal\(39,0\)"),
            (array("int"), "not records"),
        ]:
            with self.refused(cause):
                self.open(self.saved(container(schema)))
        with self.refused("codec `xz` is not"):
            self.open(self.file(record(a="int"), [{"a": 1}], codec="xz"))

    def test_spark_2_dates(self):
        def written_by_spark_2(day):
            old = {"org.apache.spark.version": "2.4.8"}
            return self.file(record(d=logical("int", "date")), [{"d": day}], metadata=old)

        self.assertEqual(self.read(written_by_spark_2(-141427)), [["1582-10-15"]])
        with self.refused("READ_ANCIENT_DATETIME"):
            self.read(written_by_spark_2(-141428))


class Evolution(AvroTest):
    def evolved(self):
        old = record(id="int", p=decimal(3, 1), s=record("s", x="float"), gone="string")
        new = record(s=["null", record("s", y="int", X="double")], ID="long", p=decimal(3, 2))
        return self.files(
            (old, [dict(id=1, p=Decimal("12.5"), s={"x": 0.5}, gone="g")]),
            (new, [dict(s={"y": 7, "X": 1.5}, ID=2**40, p=Decimal("0.25"))]),
        )

    def test_merged(self):
        self.assertEqual(
            self.read(self.evolved()),
            [
                ["1", "12.50", '{"x":0.5,"y":null}', "g"],
                [str(2**40), "0.25", '{"x":1.5,"y":7}', None],
            ],
        )

    def test_a_bare_path_merges(self):
        command = [os.environ["GRAFT"], "sql", "--format=csv", f"--table=t={self.evolved()}"]
        output = subprocess.check_output([*command, "-e", "SELECT sum(s.y) AS y FROM t"], text=True)
        self.assertEqual(output.split(), ["y", "7"])

    def test_the_first_file_gives_the_schema(self):
        self.open(self.evolved(), mergeSchema="false")
        self.assertEqual(self.rows("SELECT gone FROM t"), [["g"], [None]])
        with self.refused(r"1\.avro as Avro: `id` is long in it, which cannot be read as INT"):
            self.rows("SELECT id FROM t")

    def test_types_that_do_not_merge(self):
        folder = self.files((record(a=array("int")), []), (record(a=array("string")), []))
        with self.refused(r"CANNOT_MERGE_SCHEMAS.*1\.avro.*`a` is STRING in it, but INT"):
            self.open(folder)
        with self.refused("CANNOT_MERGE_SCHEMAS"):
            self.open(self.files((record(a="long"), []), (record(a="float"), [])))

    def test_promotions_to_the_users_columns(self):
        schema = record(a="int", b="long", c="float", d="bytes", e="string", f="int")
        path = self.file(schema, [dict(a=1, b=2, c=0.5, d=b"x", e="y", f=300)])
        columns = "(f SMALLINT, a BIGINT, b FLOAT, c DOUBLE, d STRING, e BINARY, more DATE)"
        self.assertEqual(self.read(path, columns), [["300", "1", "2.0", "0.5", "x", "y", None]])
        with self.refused("`f` is out of the range of TINYINT"):
            self.read(path, "(f TINYINT)")
        with self.refused("`c` is float in it, which cannot be read as BIGINT"):
            self.read(path, "(c BIGINT)")

    def test_names_that_differ_in_case(self):
        path = self.file(record(id="int", ID="int"), [{"id": 1, "ID": 2}])
        self.assertEqual(self.read(path, "(ID INT)"), [["2"]])
        with self.refused("only in letter case"):
            self.read(path, "(Id INT)")

    def test_a_readers_schema(self):
        written = record(
            old="int",
            e=enum("e", "A", "B"),
            u=["string", "int"],
            t=logical("long", "timestamp-millis"),
        )
        expected = record(
            new=("long", {"aliases": ["old"]}),
            e=enum("e", "Z", "A", default="Z"),
            u=["long", "boolean", "string"],
            t=logical("long", "timestamp-micros"),
            n=(["null", "int"], {"default": None}),
            r=(
                record("r", a=array("double"), b=("string", {"default": "é"})),
                {"default": {"a": [1]}},
            ),
            d=(decimal(3, 1), {"default": "\u00ff"}),
        )
        rows = [dict(old=1, e="A", u="x", t=1000), dict(old=2, e="B", u=5, t=0)]
        self.open(self.file(written, rows), avroSchema=expected)
        self.assertEqual(
            self.rows("SELECT new, e, u.member0, u.member2, t FROM t"),
            [
                ["1", "A", None, "x", "1970-01-01 00:00:01"],
                ["2", "Z", "5", None, "1970-01-01 00:00:00"],
            ],
        )
        self.assertEqual(
            self.rows("SELECT n, r, d FROM t"), [[None, '{"a":[1.0],"b":"é"}', "-0.1"]] * 2
        )

    def test_a_readers_schema_that_does_not_fit(self):
        path = self.file(record(e=enum("e", "A", "B")), [{"e": "B"}])
        for expected, cause in [
            (record(e=enum("e", "A")), "the symbol B"),
            (record(x="int"), "lacks `x`"),
            (record(x=("int", {"default": "1"})), "no valid default"),
            ("{", "option `avroSchema`: its schema is malformed"),
        ]:
            with self.refused(cause):
                self.read(path, avroSchema=expected)


class LargeFiles(AvroTest):
    def test_each_block_is_read_once_and_in_order(self):
        schema = record(id="long", text="string")
        rows = [{"id": i, "text": os.urandom(40).hex()} for i in range(12_000)]
        rows[5000]["text"] = os.urandom(600_000).hex()  # a block over several partitions
        for codec, block_size in zip(CODECS[:4], [1, 3000, 70_000, 10**8], strict=True):
            self.open(self.file(schema, rows, codec=codec, sync_interval=block_size))
            self.assertEqual(self.rows("SELECT id FROM t"), [[str(i)] for i in range(len(rows))])
            self.assertEqual(self.rows("SELECT id FROM t LIMIT 2"), [["0"], ["1"]])

    def test_a_marker_at_every_offset_around_a_partitions_edge(self):
        schema, edge = record(text="string"), 256 << 10
        header = len(container(schema))
        for offset in range(-30, 4):
            long_text = "x" * (edge - header + offset)
            for texts in ([long_text], [long_text, "y", "z"]):
                self.open(
                    self.saved(container(schema, *[(1, encoded("string", t)) for t in texts]))
                )
                self.assertEqual(self.rows("SELECT left(text, 1) FROM t"), [[t[0]] for t in texts])
