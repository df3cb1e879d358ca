// Runs SQL test files, or rewrites what they expect.

#include <fmt/ranges.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <string_view>
#include <vector>

#include "graft/testing/sql/answer.h"

namespace graft::sql_test {
namespace {

namespace fs = std::filesystem;

struct Request {
  std::vector<fs::path> files;
  std::vector<fs::path> plugins;
  bool update = false;
};

Request parse(std::span<char*> words) {
  constexpr auto usage = "usage: graft-sql-test [--update] [--plugin PATH]... FILE...";
  Request request;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "--update") {
      request.update = true;
    } else if (word == "--plugin" && i + 1 < words.size()) {
      request.plugins.emplace_back(words[++i]);
    } else if (word.starts_with("--")) {
      throw std::invalid_argument(usage);
    } else {
      request.files.emplace_back(word);
    }
  }
  if (request.files.empty()) throw std::invalid_argument(usage);
  return request;
}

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
                 std::span<const fs::path> plugins, bool update) {
  Session session({.threads = 2});
  for (const fs::path& plugin : plugins) session.load_plugin(plugin);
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
bool run_file(const fs::path& path, const Request& request) {
  try {
    std::vector<Record> records = read_records(path);
    const bool passed = run_records(path, records, "never", request.plugins, request.update);
    if (request.update) write_records(path, records);
    return passed && run_records(path, records, "always", request.plugins, false);
  } catch (const std::exception& error) {
    fmt::println("{}: {}", path.string(), error.what());
    return false;
  }
}

}  // namespace
}  // namespace graft::sql_test

int main(int argc, char** argv) try {
  using namespace graft::sql_test;
  const Request request = parse({argv + 1, argv + argc});
  bool passed = true;
  for (const auto& file : request.files) passed &= run_file(file, request);
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
