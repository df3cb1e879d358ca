#include <gmock/gmock.h>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string output(const std::string& format, const std::string& sql) {
  const Finished run = graft({"sql", "--format", format, "-e", sql});
  EXPECT_EQ(run.status, 0) << run.err;
  return run.out;
}

constexpr auto awkward_rows =
    R"(SELECT * FROM VALUES (1.50, '日本'), (NULL, 'a,"b"\n\u001b'), (-20, '') t(n, s))";

TEST(Formats, Table) {
  EXPECT_EQ(output("table", awkward_rows), R"(+--------+-------+
|      n | s     |
+--------+-------+
|   1.50 | 日本  |
|   NULL | a,"b" |
|        | \x1b  |
| -20.00 |       |
+--------+-------+
)");
}

TEST(Formats, Csv) {
  EXPECT_EQ(output("csv", awkward_rows), "n,s\n1.50,日本\n,\"a,\"\"b\"\"\n\x1b\"\n-20.00,\"\"\n");
}

TEST(Formats, Json) {
  EXPECT_EQ(output("json", awkward_rows),
            R"json({"columns":[{"name":"n","type":"decimal(12,2)"},)json"
            R"({"name":"s","type":"string"}],)"
            R"("rows":[["1.50","日本"],[null,"a,\"b\"\n\u001b"],["-20.00",""]]})"
            "\n");
}

TEST(Formats, JsonIsValidForBytesThatAreNotUtf8) {
  // A lone continuation byte, a surrogate, a NUL and a character that is cut short.
  EXPECT_THAT(output("json", "SELECT CAST(X'80EDA08000E6' AS STRING) s"),
              HasSubstr("[[\"\uFFFD\uFFFD\uFFFD\uFFFD\\u0000\uFFFD\"]]"));
}

TEST(Formats, JsonLines) {
  EXPECT_EQ(output("jsonl", R"(SELECT 1 a, 2.5D a, double('NaN') nan, DATE '2024-02-29' d, X'FF' b,
                               array(named_struct('m', map(1, true)), NULL) nested)"),
            R"({"a":1,"a_1":2.5,"nan":"NaN","d":"2024-02-29","b":"/w==",)"
            R"("nested":[{"m":{"1":true}},null]})"
            "\n");
}

TEST(Protocol, AnswersEachStatementAsItsSemicolonArrives) {
  Process process({GRAFT_COMMAND, "sql", "--format", "json", "--keep-going"});
  process.send("CREATE TABLE t (s STRING);");
  EXPECT_EQ(process.read_until("\n"), "{\"columns\":[],\"rows\":[]}\n");
  process.send("SELECT * FROM t -- not yet;\n WHERE s = ';");
  process.send("';");
  EXPECT_EQ(process.read_until("\n"), R"({"columns":[{"name":"s","type":"string"}],"rows":[]})"
                                      "\n");
  process.send(";; /* only a comment */; SELECT 1 / 0;");
  EXPECT_THAT(process.read_until("\n"), StartsWith(R"({"error":{"class":"DIVIDE_BY_ZERO")"));
  process.send("SELECT 'no semicolon' s");

  const Finished end = process.finish();
  EXPECT_THAT(end.out, HasSubstr(R"([["no semicolon"]])"));
  EXPECT_EQ(end.status, 1);
}

TEST(Protocol, StopsAtTheFirstError) {
  EXPECT_EQ(graft({"sql", "--format", "csv"}, "SELECT 1 a; SELECT b; SELECT 3 c;").out, "a\n1\n");
}

TEST(Input, FileAsWindowsSavesIt) {
  const Scratch folder;
  const auto path = folder.write("a.sql", "\xEF\xBB\xBF-- first\r\nSELECT 1 a;\r\n\r\n");
  EXPECT_EQ(graft({"sql", "--format", "csv", "-f", path}).out, "a\n1\n");
}

TEST(Input, StatementLongerThanAPipeHolds) {
  const std::string sql = "SELECT length('" + std::string(3'000'000, ';') + "') n;";
  EXPECT_EQ(graft({"sql", "--format", "csv"}, sql).out, "n\n3000000\n");
}

TEST(Tables, SourceIsChosenByExtension) {
  const Scratch folder;
  const std::string file = folder.write("parts/one.CSV", "a,b\n1,x\n");
  folder.write("parts/_SUCCESS", "");
  for (const std::string& path : {file, (folder.path / "parts").string()}) {
    EXPECT_EQ(graft({"sql", "--table", "t=" + path, "--format", "jsonl", "-e", "TABLE t"}).out,
              "{\"a\":1,\"b\":\"x\"}\n");
  }
  folder.write("parts/two.parquet", "");
  EXPECT_THAT(graft({"sql", "--table", "t=" + (folder.path / "parts").string()}).err,
              HasSubstr("csv and parquet"));
}

TEST(Console, ControlCCancelsOnlyTheQuery) {
  Process console({GRAFT_COMMAND, "sql", "--format", "csv"}, Process::Wiring::terminal);
  EXPECT_THAT(console.read_until("graft> "), HasSubstr("live in memory"));
  console.send("SELECT 6 *\n");
  console.read_until("-> ");
  console.send("7 n;\n");
  EXPECT_THAT(console.read_until("graft> "), HasSubstr("42"));

  // The first result shows that the line has been read.
  console.send(
      "SELECT 40 + 3; SELECT count(*) FROM range(1000000000000000) WHERE id % 7 = 8 * id;\n");
  console.read_until("43\r\n");
  console.send("\x03");
  EXPECT_THAT(console.read_until("graft> "), HasSubstr("[QUERY_CANCELLED]"));

  console.send("\x10\x10\n");  // Ctrl-P twice recalls the statement before last
  console.read_until("43\r\n");
  console.read_until("graft> ");
  console.send("quit\n");
  EXPECT_EQ(console.finish().status, 0);
}

TEST(Console, TabCompletesKeywordsTablesColumnsAndFunctions) {
  Process console({GRAFT_COMMAND, "sql", "--format", "csv"}, Process::Wiring::terminal);
  console.read_until("graft> ");
  console.send("CREATE TABLE voyages AS SELECT -41 AS knots_made, 1 AS knots_lost;\n");
  console.read_until("graft> ");
  const auto type = [&](std::string_view keys, std::string_view completed) {
    console.send(keys);
    return console.read_until(completed);
  };
  type("fro\t", "m");
  type(" voy\t", "ages");
  type(" SELE\t", "CT");
  type(" typeo\t", "f(");
  type("knots_\t", "knots_lost  knots_made");
  type("m\t", "ade");
  EXPECT_THAT(type("), 6 * 7;\n", ",42"), HasSubstr("int,42"));
  console.read_until("graft> ");
  console.send("quit\n");
  EXPECT_EQ(console.finish().status, 0);
}

TEST(Console, ALongQueryShowsItsProgress) {
  Process console({GRAFT_COMMAND, "sql"}, Process::Wiring::terminal);
  console.read_until("graft> ");
  console.send("SELECT count(*) FROM range(1000000000000000) WHERE id % 7 = 8 * id;\n");
  console.read_until(" s  step 1 [");
  console.send("\x03");
  EXPECT_THAT(console.read_until("graft> "), HasSubstr("\r\x1b[K"));
  console.send("SELECT '\\u65e5\\u672c' AS a UNION ALL SELECT 'abcde';\n");
  EXPECT_THAT(console.read_until("| abcde |"), HasSubstr("| 日本  |"));
  console.read_until("graft> ");
  console.send("quit\n");
  EXPECT_EQ(console.finish().status, 0);
}

}  // namespace
}  // namespace graft::cli_test
