"""Files as people save them."""

import gzip

from csv_case import CsvCase

COLUMNS = "id:int amount:double day:date"
ROWS = [["1", "1234.5", "2024-01-31"], ["2", "-0.25", "2024-02-01"]]
CLEAN = "id,amount,day\n1,1234.5,2024-01-31\n2,-0.25,2024-02-01\n"


class DetectionTest(CsvCase):
    def test_each_gives_the_clean_table(self):
        for text in [
            CLEAN,
            CLEAN.replace("\n", "\r").strip(),
            "\ufeff" + CLEAN.replace("\n", "\r\n\r\n,,\r\n  \r\n"),
            "Sales,,\n\n" + CLEAN,
            "# Exported: today\n# Source: shop, Berlin\n" + CLEAN,
            CLEAN.replace("\n", ",\n"),
            CLEAN.replace("day\n", "day,\n"),
            CLEAN.replace("1\n", "1,\n"),
            CLEAN.replace(",", ", "),
            '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"\n"","",""\n',
            ",id,amount,day,\n,1,1234.5,2024-01-31,\n,2,-0.25,2024-02-01,\n",
            "id;amount;day\n1;1.234,5;31.01.2024\n2;-0,25;01.02.2024\n",
            "id;amount;day\n1;1\u00a0234,50 €;31-Jan-2024\n2;0,25- €;1-Feb-2024\n",
            "sep=|\nid|amount|day\n1|1 234.5|31 Jan 2024\n2|\u22120.25|1 February 2024\n",
            "id\tamount\tday\n1\t1,234.5\t01/31/2024\n2\t-0.25\t02/01/2024\n",
            'id,amount,day\n\uff11,"$1,234.50","Jan 31, 2024"\n2,($0.25),2024/02/01\n',
        ]:
            with self.subTest(text):
                self.assert_table(self.detect(text), COLUMNS, ROWS)

    def test_a_path_alone_detects(self):
        self.assert_table(self.by_path(self.file(CLEAN.replace(",", "\t"), ".tsv")), COLUMNS, ROWS)
        compressed = self.file(gzip.compress(CLEAN.encode("utf-8-sig")), ".csv.gz")
        self.assert_table(self.by_path(compressed), COLUMNS, ROWS)

    def test_options_settle_what_they_name(self):
        text = "städte;n\nKöln;1,5\n".encode("cp1252")
        table = self.detect(text, encoding="windows-1252")
        self.assert_table(table, "städte:string n:double", [["Köln", "1.5"]])
        self.assertEqual(self.detect("a;b,c\n", sep=",").columns, "a;b:string c:string")
        self.assertEqual(self.detect("a,b\nc,d\n", header=False).rows, [["a", "b"], ["c", "d"]])

    def test_headers(self):
        for text, columns in [
            ("1,x\n2,y\n", "_c0:int _c1:string"),
            ("1,NA\n2,5\n", "_c0:int _c1:string"),
            ("007,x\n42,y\n", "_c0:string _c1:string"),
            ("1,2,3\n4,5,6\n", "_c0:int _c1:int _c2:int"),
            ("a,A,\n1,2,3\n", "a0:int A1:int _c2:int"),
            ("a,b\n", "a:string b:string"),
            ("a,b\nx,y,\nz,w,\n", "a:string b:string"),
            ("name,2023,2024\nann,5,6\nbob,7,8\n", "name:string 2023:int 2024:int"),
            ("id,1,2\n7,5,6\n8,7,8\n", "id:int 1:int 2:int"),
            ("name,2024\nann,5.5\n", "name:string 2024:double"),
            ("0,1,2\n0.5,0.25,1.5\n", "0:double 1:double 2:double"),
            ("ann,1950,2020\nbob,1960,2021\n", "_c0:string _c1:int _c2:int"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.detect(text).columns, columns)

    def test_doubts_are_errors_that_an_option_settles(self):
        for text, message, rows in [
            ("name,2024\nann,5\nbob,7\n", "line 1, column 1: this may be a header", 2),
            ("a,b\nx,1\ny,2\nTotal,3\n", "line 4, column 1: this looks like a row of totals", 3),
            ("Report\nprice\n1\n2\n3\n", "line 2, column 1: .*a header below a title", 4),
            ("1,x,unknown\n2,y,5\n3,z,6\n", "line 1, column 1: this may be a header", 2),
            ("Sales, May\nwho,n\nx,2\ny,4\nz,6\n", "line 2, column 1: .*below a title", 4),
            ("# a\n# b,c\nid,n\n1,2\n3,4\n5,6\n", "line 3, column 1: .*below a title", 4),
            ("a,b\n,kg\nx,1\ny,2\n", "line 2, column 1: this looks like a row of units", 3),
        ]:
            with self.subTest(text):
                with self.fails(message):
                    self.detect(text)
                self.assertEqual(len(self.detect(text, header=True).rows), rows)
        self.assertEqual(len(self.detect("a,b\nx,NA\ntotal,1\nz,2\n").rows), 3)

    def test_what_may_be_a_header_or_a_row_is_not_skipped_as_a_title(self):
        for text, line in [
            ("name,city\nr1,Al,Rome\nr2,Bo,Oslo\n", 1),
            ("name,city\nAl,Rome\nBo,Oslo,x\nCy,Bonn,y\nDi,Bern,z\n", 2),
            ("tags\na|b\nc|d\n", 1),
            ("name\nSmith, John\nDoe, Jane\n", 1),
        ]:
            with self.subTest(text), self.fails(f"line {line}, column 1: .*If it is a title"):
                self.detect(text)
        self.assertEqual(self.detect("tags\na|b\nc|d\n", sep=",").rows, [["a|b"], ["c|d"]])
        for title in ["Staff\n", "Staff, May\n\n", "# Staff, May\n", "Staff,,\n"]:
            with self.subTest(title):
                self.assertEqual(self.detect(f"{title}a,b,c\nx,y,z\n").rows, [["x", "y", "z"]])

    def test_no_integer_is_rounded(self):
        text = "a,b,c\n9007199254740993,9007199254740992,12345678901234567890123\n"
        self.assertEqual(self.detect(text).columns, "a:bigint b:bigint c:decimal(38,0)")
        self.assertEqual(self.detect(text + "1.5,1.5,1.5\n").columns, "a:string b:double c:string")

    def test_addresses_are_no_numbers(self):
        text = "ip;n\n192.168.100.200;1.234\n10.100.100.100;2.345\n"
        self.assertEqual(self.detect(text).columns, "ip:string n:string")
        self.assertEqual(self.detect(text + "1.500.000;3\n").columns, "ip:bigint n:int")

    def test_errors_name_the_place_and_the_cause(self):
        for text, message in [
            ("a,b\n1,2\n3,4\n5\n", "line 4, column 2: expected 2 values"),
            ("a,b\r\n1,2\r\n3,4\r\né,6,7\r\n", "line 4, column 5: expected 2 values"),
            ('a,b\n1,2\n3,"4\n', "line 3, column 3: a quote is never closed"),
            ('a,b\n1,2\n3,"x"y\n', "line 3, column 6: text follows a closing quote"),
            (b"a,b\n1,\xe9\n", "line 2, column 3: the text is not UTF-8.*`encoding`"),
            (CLEAN.encode("utf-16"), "UTF-16.*`encoding`"),
            (CLEAN.encode("utf-16-be"), "UTF-16.*`encoding`"),
            (f"```csv\n{CLEAN}```\n", "line 1, column 1: this is a Markdown code fence"),
            ("\n\n", "has no columns"),
        ]:
            with self.subTest(text), self.fails(message):
                self.detect(text)

    def test_an_escape_far_from_the_start(self):
        for cell in ['"a\\"b"', '"a""b"']:
            table = self.detect("n,s\n" + "1,x\n" * 20_000 + f"2,{cell}\n")
            self.assertEqual(table.rows[-1], ["2", 'a"b'])
        self.assertEqual(self.detect('n,s\n1,"C:\\"\n').rows, [["1", "C:\\"]])

    def test_empty_quotes_are_null_only_where_all_is_quoted(self):
        self.assertEqual(self.detect('n,s\n1,""\n2,\n').rows, [["1", ""], ["2", None]])
        self.assertEqual(self.detect('"n","s"\n"1",""\n').rows, [["1", None]])
        self.assertEqual(self.detect('"a","b"\n",",""\n"",""\n').rows, [[",", None]])

    def test_a_folder_is_one_table_and_changes_are_seen(self):
        folder = self.path()
        folder.mkdir()
        (folder / "0.csv").write_text("")
        (folder / "a.csv").write_text("n,s\n1,x\n")
        (folder / "b.csv").write_text("N;S\n2.5;y\n")
        self.assert_table(self.detect(folder), "n:double s:string", [["1.0", "x"], ["2.5", "y"]])
        (folder / "a.csv").write_text("n,s\n3,z\n4,z\n")
        self.assertEqual(self.sql("SELECT sum(n), count(*) FROM t").rows, [["9.5", "3"]])
        (folder / "d.csv").write_text("s,n\nw,4\n")
        with self.fails("d.csv, line 1, column 1: the header is not"):
            self.sql("SELECT * FROM t")
