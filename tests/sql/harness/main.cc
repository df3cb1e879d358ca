// Runs SQL test files, or rewrites what they expect: sql_test [--update] FILE...

#include <fmt/ranges.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <string_view>
#include <vector>

#include "graft/tests/sql/harness/answer.h"

namespace graft::sql_test {
namespace {

namespace fs = std::filesystem;

void print_failure(const fs::path& path, const Record& record, const Answer& answer,
                   std::string_view codegen) {
  fmt::print("{}:{}: under graft.codegen={}\n{}", path.string(), record.line, codegen, record.sql);
  if (record.expected) {
    fmt::println("---- expected\n{}", fmt::join(*record.expected, "\n"));
  }
  fmt::println("---- got\n{}\n",
               answer.error.value_or(fmt::to_string(fmt::join(answer.lines, "\n"))));
}

bool run_records(const fs::path& path, std::vector<Record>& records, std::string_view codegen,
                 bool update) {
  Session session({.threads = 2});
  session.set("graft.validate", "true");
  session.set("graft.codegen", codegen);
  session.set("spark.sql.session.timeZone", "UTC");
  const std::string folder = fs::canonical(path).parent_path();

  bool passed = true;
  for (Record& record : records) {
    if (record.sql.empty()) continue;
    const Answer answer = answer_to(record, folder, session);
    if (record.expected ? answer.matches(*record.expected) : !answer.error) continue;
    if (update && record.expected) {
      record.expected = answer.lines;
    } else {
      print_failure(path, record, answer, codegen);
      passed = false;
    }
  }
  return passed;
}

// An update takes the interpreter's answers, which compiled code must then match.
bool run_file(const fs::path& path, bool update) {
  try {
    std::vector<Record> records = read_records(path);
    const bool passed = run_records(path, records, "never", update);
    if (update) write_records(path, records);
    return passed && run_records(path, records, "always", false);
  } catch (const std::exception& error) {
    fmt::println("{}: {}", path.string(), error.what());
    return false;
  }
}

}  // namespace
}  // namespace graft::sql_test

int main(int argc, char** argv) try {
  std::vector<std::string_view> files(argv + 1, argv + argc);
  const bool update = std::erase(files, "--update") > 0;
  if (files.empty()) throw std::invalid_argument("usage: sql_test [--update] FILE...");
  bool passed = true;
  for (const std::string_view file : files) passed &= graft::sql_test::run_file(file, update);
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
