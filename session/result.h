#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft {

// What a statement gives. One that only changes something has no columns. It may outlive its
// session.
struct Result {
  Schema schema{};
  std::vector<Batch> batches{};  // in order
  absl::TimeZone time_zone{};    // in which the session shows timestamps

  static Result of_rows(Schema schema, const std::vector<std::vector<Value>>& rows);

  size_t row_count() const;
  // Handy for a small result; read a large one from `batches`.
  std::vector<std::vector<Value>> rows() const;
};

}  // namespace graft
