#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "graft/algebra/data/column.h"

namespace graft::cli {

// A JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);
// A value as the JSON that is most like it. A binary is in Base64.
void append_json_value(std::string& out, const Value& value, absl::TimeZone zone);
// Whether the text of a type's values is JSON as it stands, and whether it is when in quotes.
bool is_json_literal(DataType type);
bool is_json_string(DataType type);

}  // namespace graft::cli
