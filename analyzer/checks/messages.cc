#include "graft/analyzer/checks/messages.h"

#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

namespace graft::analyzer {

std::string quoted(const Expr& expr) {
  return fmt::format("`{}`", shortened(to_string(expr, Detail::brief)));
}

std::string quoted(std::span<const std::string> name) {
  return fmt::format("`{}`", shortened(absl::StrJoin(name, ".")));
}

std::string listed_types(const Exprs& exprs) {
  std::vector<std::string> types;
  for (const Expr& expr : exprs) {
    std::string type = to_sql(type_of(expr));
    if (std::ranges::find(types, type) == types.end()) types.push_back(std::move(type));
  }
  return listed(std::move(types), "and");
}

Error unsupported(std::string_view feature, Origin origin) {
  return {"UNSUPPORTED_FEATURE", fmt::format("Graft does not support {}.", feature), origin};
}

}  // namespace graft::analyzer
