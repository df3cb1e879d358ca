#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>

#include "graft/plugins/csv/records/dialect.h"
#include "graft/plugins/csv/values/inference.h"

namespace graft::csv {

struct ReadOptions {
  ReadOptions(const Options& options, bool by_path, absl::TimeZone zone);

  SpellingGuess new_guess() const { return {detects, point}; }
  bool gives_separator() const { return given.contains("sep") || given.contains("delimiter"); }

  Options given;
  bool detects;  // whatever is not given
  Dialect dialect;
  std::optional<bool> has_header;  // absent if it is to be detected
  bool infers_types;
  ReadMode mode;
  std::string encoding;
  char point;  // the decimal separator, or 0
  CellReader reader;
};

}  // namespace graft::csv
