#include <gmock/gmock.h>

#include "graft/tests/cli/process.h"

namespace graft::cli_test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

// One error, on standard error alone, or under --format json as the one line of the output.
void expect_error(Words arguments, const std::string& error_class, const std::string& cause) {
  SCOPED_TRACE(error_class);
  const Finished plain = graft(arguments);
  EXPECT_EQ(plain.status, 1);
  EXPECT_EQ(plain.out, "");
  EXPECT_THAT(plain.err, StartsWith("[" + error_class));
  EXPECT_THAT(plain.err, HasSubstr(cause));
  EXPECT_EQ(plain.err.find(error_class), plain.err.rfind(error_class));

  arguments.insert(arguments.end(), {"--format", "json"});
  const Finished json = graft(arguments);
  EXPECT_EQ(json.status, 1);
  EXPECT_EQ(json.err, "");
  EXPECT_THAT(json.out, StartsWith(R"({"error":{"class":")" + error_class));
  EXPECT_EQ(json.out.find('\n'), json.out.size() - 1);
}

TEST(Errors, BadStatements) {
  expect_error({"sql", "-e", "SELEC 1"}, "PARSE_SYNTAX_ERROR", "SELEC");
  expect_error({"sql", "-e", "SELECT idd FROM range(3)"}, "UNRESOLVED_COLUMN", "`id`");
  expect_error({"sql", "-e", "SELECT true + DATE '2024-01-01'"}, "DATATYPE_MISMATCH", "BOOLEAN");
  expect_error({"sql", "-e", "SELECT 9223372036854775807 + id FROM range(3)"},
               "ARITHMETIC_OVERFLOW", "9223372036854775807");
  expect_error({"explain", "-e", "SELECT * FROM nowhere"}, "TABLE_OR_VIEW_NOT_FOUND", "nowhere");
  expect_error({"explain", "-e", "SET a=b"}, "NOT_A_QUERY", "no query");
}

TEST(Errors, MissingFiles) {
  expect_error({"sql", "-f", "absent.sql"}, "PATH_NOT_FOUND", "absent.sql");
  for (const std::string path : {"absent.parquet", "absent.csv", "absent"}) {
    expect_error({"sql", "--table", "t=" + path, "-e", "SELECT 1"}, "PATH_NOT_FOUND", path);
  }
  expect_error({"sql", "-e", "CREATE TEMP VIEW t USING parquet OPTIONS (path 'absent')"},
               "PATH_NOT_FOUND", "absent");
}

TEST(Errors, FilesOfTheWrongKind) {
  expect_error({"sql", "--plugin", "Makefile", "-e", "SELECT 1"}, "CANNOT_LOAD_PLUGIN", "Makefile");
  expect_error({"sql", "--table", "t=Makefile", "-e", "SELECT 1"}, "DATA_SOURCE_NOT_FOUND", "csv");
  expect_error({"sql", "-f", "docs"}, "FAILED_READ_FILE", "docs");
}

TEST(Errors, RefusedSetting) {
  expect_error({"sql", "--set", "spark.sql.ansi.enabled=false", "-e", "SELECT 1"},
               "UNSUPPORTED_FEATURE", "spark.sql.ansi.enabled");
}

TEST(Errors, CaretIsOnTheLineOfTheScript) {
  EXPECT_THAT(graft({"sql"}, "SELECT 1;\n\nSELECT id,\n  nope FROM range(1);\n").err,
              EndsWith("\nline 4:   nope FROM range(1);\n"
                       "          ^^^^\n"));
}

TEST(Errors, NoCaretForAnErrorInsideAView) {
  const Finished run =
      graft({"sql", "-e", "CREATE TEMP VIEW v AS SELECT 1 / id q FROM range(1); SELECT * FROM v"});
  EXPECT_THAT(run.err, StartsWith("[DIVIDE_BY_ZERO]"));
  EXPECT_THAT(run.err, testing::Not(HasSubstr("^")));
}

TEST(Errors, BadUsage) {
  for (const Words& arguments : {Words{},
                                 {"run"},
                                 {"sql", "--format", "xml"},
                                 {"sql", "--threads", "0"},
                                 {"sql", "--memory-limit", "lots"},
                                 {"sql", "--memory-limit", "-1"},
                                 {"sql", "--table", "t"},
                                 {"sql", "-e", "SELECT 1", "-f", "a.sql"}}) {
    const Finished run = graft(arguments);
    EXPECT_EQ(run.status, 1) << testing::PrintToString(arguments);
    EXPECT_THAT(run.err, HasSubstr("--help"));
  }
  EXPECT_EQ(graft({"sql", "--help"}).status, 0);
}

TEST(Errors, FullDisk) {
  const Finished run =
      Process({"sh", "-c", R"("$0" sql -e 'SELECT 1' >/dev/full)", GRAFT_COMMAND}).finish();
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("No space left"));
}

TEST(Errors, ClosedPipeStopsEvenKeepGoing) {
  Process process({GRAFT_COMMAND, "sql", "--keep-going"});
  process.close_output();
  process.send("SELECT 1; SELECT 2;");
  const Finished run = process.finish();
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.err, "[FAILED_WRITE] Cannot write the output: Broken pipe.\n");
}

}  // namespace
}  // namespace graft::cli_test
