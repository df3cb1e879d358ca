#include "graft/trees/field.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

namespace graft::detail {

size_t read_enumerator(const FieldReader& in, std::string_view names) {
  const std::vector<std::string> words = absl::StrSplit(std::string(names), ", ");
  const auto found = std::ranges::find(words, in.text());
  if (found == words.end()) in.fail(absl::StrCat("it is none of ", std::string(names)));
  return static_cast<size_t>(found - words.begin());
}

}  // namespace graft::detail
