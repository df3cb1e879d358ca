#pragma once

// The format of .test files, which docs/testing.md describes.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace graft::sql_test {

using Lines = std::vector<std::string>;

struct Record {
  size_t line = 0;                // of its SQL
  Lines head;                     // all that comes before `----`, as written
  std::string directive;          // without the @
  std::string sql;                // empty if the record is only a comment
  std::optional<Lines> expected;  // absent without a `----`
};

std::vector<Record> read_records(const std::filesystem::path& path);
void write_records(const std::filesystem::path& path, const std::vector<Record>& records);

}  // namespace graft::sql_test
