#pragma once

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/session/session.h"
#include "graft/tests/session/testing.h"

namespace graft {

using Lines = std::vector<std::string>;

// Each row as its literals with a space between them, sorted.
inline Lines lines_of(const Result& result) {
  Lines lines;
  for (const std::vector<Value>& row : result.rows()) {
    Lines cells;
    for (const Value& value : row) cells.push_back(to_string(value));
    lines.push_back(fmt::to_string(fmt::join(cells, " ")));
  }
  std::ranges::sort(lines);
  return lines;
}

inline void load_example(Session& session, std::string_view name) {
  session.load_plugin(fmt::format("{}/lib{}.so", EXAMPLES_FOLDER, name));
}

}  // namespace graft
