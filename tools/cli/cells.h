#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "graft/algebra/data/column.h"

namespace graft::cli {

// Gives cells as the text that `spark-sql` prints.
class CellText {
 public:
  explicit CellText(absl::TimeZone zone) : zone_(zone) {}

  // Of a row of a plain column, which is not NULL. Valid until the next call.
  std::string_view operator()(const Column& column, size_t row);

 private:
  absl::TimeZone zone_;
  std::string text_;
  char digits_[24] = {};
};

// A JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);
// A value as the JSON that is most like it. A binary is in Base64.
void append_json_value(std::string& out, const Value& value, absl::TimeZone zone);
// Whether the text of a type's values is JSON as it stands, and whether it is when in quotes.
bool is_json_literal(DataType type);
bool is_json_string(DataType type);

}  // namespace graft::cli
