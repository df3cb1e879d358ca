#include "graft/algebra/plans/fragment.h"

#include <absl/strings/str_join.h>

namespace graft {

std::string to_string(const Fragment& fragment) {
  return absl::StrJoin(fragment.columns, ", ", [](std::string* out, const ScopedColumn& column) {
    out->append(column.attribute->name);
  });
}

}  // namespace graft
