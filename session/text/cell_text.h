#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/slot_text.h"
#include "graft/session/result.h"

namespace graft {

// Gives cells as the text that `spark-sql` prints.
class CellText {
 public:
  explicit CellText(absl::TimeZone zone) : zone_(zone) {}

  // Of a row of a plain column, which is not NULL. Valid until the next call.
  std::string_view operator()(const Column& column, size_t row);

 private:
  absl::TimeZone zone_;
  std::string text_;
  TextRoom room_{};
};

// Calls `visit(columns, row)` for each row, with plain columns.
template <class Visit>
void for_each_row(const Result& result, Visit visit) {
  for (const Batch& batch : result.batches) {
    std::vector<Column> columns = batch.columns;
    for (Column& column : columns) column = flatten(column);
    for (size_t row = 0; row < batch.size; ++row) visit(columns, row);
  }
}

}  // namespace graft
