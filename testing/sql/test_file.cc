#include "graft/testing/sql/test_file.h"

#include <fmt/ranges.h>

#include <fstream>
#include <stdexcept>

namespace graft::sql_test {

std::vector<Record> read_records(const std::filesystem::path& path) {
  std::ifstream in(path);
  if (!in) throw std::runtime_error("cannot read the file");
  std::vector<Record> records(1);
  size_t number = 0;
  for (std::string line; std::getline(in, line);) {
    ++number;
    if (line.ends_with('\r')) line.pop_back();
    Record& record = records.back();
    if (line.empty()) {
      if (!record.head.empty()) records.emplace_back();
    } else if (record.expected) {
      record.expected->push_back(line);
    } else if (line == "----") {
      if (record.sql.empty())
        throw std::runtime_error(fmt::format("line {} follows no SQL", number));
      record.expected.emplace();
    } else {
      record.head.push_back(line);
      if (line.starts_with('#')) continue;
      if (record.sql.empty() && line.starts_with('@')) {
        record.directive = line.substr(1);
      } else {
        if (record.sql.empty()) record.line = number;
        record.sql += line + '\n';
      }
    }
  }
  if (records.back().head.empty()) records.pop_back();
  return records;
}

void write_records(const std::filesystem::path& path, const std::vector<Record>& records) {
  std::ofstream out(path);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  for (const Record& record : records) {
    if (&record != records.data()) out << '\n';
    out << fmt::format("{}\n", fmt::join(record.head, "\n"));
    if (record.expected) out << fmt::format("----\n{}\n", fmt::join(*record.expected, "\n"));
  }
  out.close();
}

}  // namespace graft::sql_test
