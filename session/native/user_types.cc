#include "graft/session/native/user_types.h"

#include <fmt/format.h>

#include "graft/trees/error.h"

namespace graft::native {

void throw_malformed(std::string_view text, DataType type) {
  throw Error("CAST_INVALID_INPUT",
              fmt::format("The value {} is not a valid {}.",
                          to_string(Value(std::string(text.substr(0, 200)))), to_sql(type)));
}

}  // namespace graft::native
