#pragma once

#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "graft/algebra/data/text.h"
#include "graft/session/session.h"

namespace graft::test {

// A session, and a folder for the test's files.
class SourceTest : public testing::Test {
 protected:
  SourceTest() {
    std::string pattern = std::filesystem::temp_directory_path() / "graft-source-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    session_.set("spark.sql.session.timeZone", "UTC");
  }
  ~SourceTest() override { std::filesystem::remove_all(folder_); }

  std::string write(const std::string& name, std::string_view bytes) {
    std::filesystem::remove(folder_ / name);  // truncating a file makes ext4 wait for the disk
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  // A line of names and types, and a line for each row.
  std::string ask(std::string_view query) {
    const Result result = session_.sql(query);
    std::string text = absl::StrJoin(result.schema, "|", [](std::string* out, const Field& field) {
      *out += field.name + ":" + to_string(field.type);
    });
    for (const auto& row : result.rows()) {
      text += "\n" + absl::StrJoin(row, "|", [&](std::string* out, const Value& value) {
                *out += display_text(value, result.time_zone);
              });
    }
    return text;
  }

  // The answer, or else the error's class and message.
  std::string read(const std::string& path, std::string_view query = "SELECT * FROM t") try {
    session_.register_table("t", path);
    return ask(query);
  } catch (const Error& error) {
    return fmt::format("[{}] {}", error.error_class(), error.what());
  }

  std::filesystem::path folder_;
  Session session_{{.threads = 2}};
};

}  // namespace graft::test
