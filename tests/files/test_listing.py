import os
import subprocess

from harness import COMMAND, FilesTest, view


class Listing(FilesTest):
    def test_a_folder_is_its_visible_files(self):
        self.put_rows("t/a.json", "t/b.json", "t/_x.json", "t/.y.json", "t/_temporary/z.json")
        self.put("t/c.json._COPYING_", "{")
        for path in ["t", "t/", "./t//", f"file:{self.folder}/t", f"file://{self.folder}/t"]:
            self.assertEqual(self.read(path), ["0", "1"], path)
        self.assertEqual(self.read("t/_x.json"), ["2"])

    def test_globs(self):
        self.put_rows("a/1.json", "a/2.json", "b/1.json", "c/d/1.json", "a/_3.json")
        for pattern, rows in {
            "a/*": "01",
            "[ab]/1.json": "02",
            "[^ac]/?.json": "2",
            "{a,c/d}/1.json": "03",
            "{a,{a,b}}": "012",
            "{a,a/1.json}": "01",
            "*/*/*.json": "3",
        }.items():
            self.assertEqual(self.read(pattern), list(rows), pattern)
        self.refused(view("a/*.csv"), "PATH_NOT_FOUND", "a/*.csv")
        self.refused(view("{a,b}" * 40), "INVALID_PATH", "choices")

    def test_a_real_name_is_no_pattern(self):
        self.put_rows("old [1]/a.json", "old 1/a.json", "{x}.json")
        self.assertEqual(self.read("old [1]"), ["0"])
        self.assertEqual(self.read("old [1]/*.json"), ["0"])
        self.assertEqual(self.read("{x}.json"), ["2"])

    def test_other_folders_are_not_passed_over(self):
        self.put_rows("t/a.json", "t/old/b.json", "t/old/k=1/c.json")
        (self.folder / "t/empty").mkdir()
        self.refused(view("t"), "CONFLICTING_DIRECTORY_STRUCTURES", "t/old", "recursiveFileLookup")
        self.assertEqual(self.read("t", "recursiveFileLookup true"), ["0", "1", "2"])
        self.assertEqual(self.read("t", "pathGlobFilter 'a.*'"), ["0"])
        both = "recursiveFileLookup true, pathGlobFilter '{b,c}.json'"
        self.assertEqual(self.read("t", both), ["1", "2"])

    def test_each_query_sees_the_files_as_they_are(self):
        self.put_rows("t/a.json")
        self.assertEqual(self.read("t"), ["0"])
        self.put("t/a.json", '{"n": 7}')
        self.put("t/b.json", '{"n": 8}')
        self.assertEqual(self.sql.rows("SELECT * FROM t ORDER BY n"), ["7", "8"])
        for name in self.names("t"):
            (self.folder / "t" / name).unlink()
        self.assertEqual(self.sql.rows("SELECT count(*) FROM t"), ["0"])
        (self.folder / "t").rmdir()
        self.refused("SELECT * FROM t", "PATH_NOT_FOUND")

    def test_the_version_follows_the_data_files(self):
        self.put_rows("t/k=1/a.json")
        first = self.read("t", using="version")
        self.put("t/_SUCCESS", "")
        self.assertEqual(self.read("t", using="version"), first)
        self.put("t/k=1/a.json", '{"n": 10}')
        second = self.read("t", using="version")
        (self.folder / "t/k=1").rename(self.folder / "t/k=2")
        self.assertEqual(len({*first, *second, *self.read("t", using="version")}), 3)

    def test_nothing_to_read_needs_a_schema(self):
        (self.folder / "t").mkdir()
        self.refused(view("t"), "UNABLE_TO_INFER_SCHEMA", "no data files")
        self.refused(view("t", "colour 'red'", "(n INT)"), "INVALID_OPTIONS", "colour")
        self.assertEqual(self.read("t", columns="(n INT)"), [])
        self.put("t/empty.json", "")
        self.assertEqual(self.read("t", columns="(n INT)"), [])

    def test_what_is_not_a_file(self):
        self.put_rows("t/a.json")
        (self.folder / "t/b.json").symlink_to("gone")
        self.refused(view("t"), "FAILED_READ_FILE", "b.json", "link to nothing")
        os.mkfifo(self.folder / "pipe.json")
        self.refused(view("pipe.json"), "FAILED_READ_FILE", "not a regular file")
        self.put_rows("loop/a.json")
        (self.folder / "loop/again").symlink_to(".")
        self.refused(view("loop", "recursiveFileLookup true"), "FAILED_READ_FILE")

    def test_the_table_flag_picks_the_format(self):
        self.put_rows("t/day=1/a.jsonl", "t/day=2/b.JSON", "t/_SUCCESS")
        for path, rows in {"t": ["0|1", "1|2"], "t/*/*.jsonl": ["0"]}.items():
            session = self.session("--table", f"t={path}")
            self.assertEqual(session.rows("SELECT * FROM t ORDER BY n"), rows)
        self.put("t/day=1/notes.md", "Not rows.")
        command = [*COMMAND, "--table", f"t={self.folder}/t", "-e", "SELECT 1"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertIn("json and md files", done.stdout + done.stderr)
