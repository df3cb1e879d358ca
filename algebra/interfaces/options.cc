#include <absl/strings/str_join.h>

#include "graft/algebra/interfaces/source.h"

namespace graft {

std::string to_string(const Options& options) {
  const auto show = [](std::string* out, const Options::value_type& option) {
    *out += option.first + "=" + (option.first == "path" ? option.second : "***");
  };
  return "{" + absl::StrJoin(options, ", ", show) + "}";
}

}  // namespace graft
