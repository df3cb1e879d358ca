#include "graft/testing/source/query.h"

#include <fmt/ranges.h>

namespace graft::test {
namespace {

using Texts = std::vector<std::string>;

std::string clause(std::string_view keyword, const Texts& parts, std::string_view separator) {
  return parts.empty() ? "" : fmt::format(" {} {}", keyword, fmt::join(parts, separator));
}

}  // namespace

std::string Query::sql(std::string_view table) const {
  Texts columns;
  Texts keys;
  Texts conditions;
  for (const Key& key : order) {
    columns.push_back(key.value);
    keys.push_back(fmt::format("{} {}", columns.size(), key.direction));
  }
  columns.insert(columns.end(), group.begin(), group.end());
  columns.insert(columns.end(), select.begin(), select.end());
  if (columns.empty()) columns.emplace_back("1");
  for (const Predicate& test : where) conditions.push_back(test.sql);

  std::string text = fmt::format("SELECT {} FROM {}", fmt::join(columns, ", "), table);
  if (!join.empty()) text += fmt::format(" a {} {} b ON {}", join, table, on);
  if (!lateral_view.empty()) text += " LATERAL VIEW " + lateral_view;
  text += clause("WHERE", conditions, " AND ") + clause("GROUP BY", group, ", ") +
          clause("ORDER BY", keys, ", ");
  if (limit) text += fmt::format(" LIMIT {}", *limit);
  return offset == 0 ? text : text + fmt::format(" OFFSET {}", offset);
}

std::vector<Query> Query::smaller() const {
  std::vector<Query> found;
  const auto without_each = [&](auto list) {
    for (size_t i = 0; i < (this->*list).size(); ++i) {
      auto& pieces = found.emplace_back(*this).*list;
      pieces.erase(pieces.begin() + i);
    }
  };
  without_each(&Query::where);
  without_each(&Query::select);
  without_each(&Query::group);
  without_each(&Query::order);
  if (!lateral_view.empty()) found.emplace_back(*this).lateral_view.clear();
  if (offset != 0) found.emplace_back(*this).offset = 0;
  if (limit) found.emplace_back(*this).limit.reset();
  if (limit && *limit > 1) found.emplace_back(*this).limit = *limit / 2;
  for (size_t i = 0; i < where.size(); ++i) {
    for (const Predicate& part : where[i].simpler) found.emplace_back(*this).where[i] = part;
  }
  return found;
}

}  // namespace graft::test
