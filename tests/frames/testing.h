#pragma once

#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "graft/algebra/data/text.h"
#include "graft/session/api.h"

namespace graft {

using Lines = std::vector<std::string>;

// Each row as its cells with commas between them.
inline Lines lines(const Result& result) {
  Lines found;
  for (const auto& row : result.rows()) {
    found.push_back(absl::StrJoin(row, ",", [&](std::string* out, const Value& value) {
      *out += value.is_null() ? "NULL" : display_text(value, result.time_zone);
    }));
  }
  return found;
}
inline Lines lines(const DataFrame& frame) { return lines(frame.collect()); }

inline Lines sorted(const auto& rows) {
  Lines found = lines(rows);
  std::ranges::sort(found);
  return found;
}

// The class of the Error that `work` throws.
inline std::string failure(absl::FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    return error.error_class();
  }
  return "no error";
}

class Frames : public ::testing::Test {
 protected:
  Frames() { session.set("graft.validate", "true"); }

  DataFrame view(const std::string& name, std::string_view values) {
    session.frame(values).create_view(name);
    return session.table(name);
  }
  // The same columns, and the same rows in any order.
  void expect_like(const DataFrame& frame, std::string_view query) {
    const Result expected = session.sql(query);
    const Result actual = frame.collect();
    EXPECT_EQ(sorted(actual), sorted(expected)) << query;
    EXPECT_EQ(actual.schema, expected.schema) << query;
    EXPECT_EQ(frame.schema(), actual.schema) << query;
  }

  Session session{{.threads = 3}};
  DataFrame staff = view("staff", R"(
    VALUES (1, 'Ada', 10, NULL, 120.0D), (2, 'Bo', 10, 1, 90.0D), (3, 'Cy', 20, 1, NULL),
           (4, NULL, NULL, 3, double('NaN')) AS t(id, name, dept, boss, pay))");
  DataFrame depts =
      view("depts", "VALUES (10, 'Sales'), (20, 'Tools'), (30, 'Law') AS t(dept, name)");
};

}  // namespace graft
