// Adding one column, in time that does not grow with the number added before it.

#include <absl/strings/match.h>

#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"

namespace graft::frames {
namespace {

// Up to here each call is a plain Project, which is what rules and people expect to see.
constexpr size_t max_projections_in_a_row = 32;

bool is_called(const ScopedColumn& column, std::string_view name) {
  return absl::EqualsIgnoreCase(column.attribute->name, name);
}

// The columns that an expression could be reading.
Scope mentioned_in(const Expr& value, const Scope& scope) {
  ColumnSet ids;
  NameParts names;
  for (const auto& column : collect(value, Attribute)) ids.insert(column->id);
  for (const auto& column : collect(value, UnresolvedColumn)) {
    names.insert(names.end(), column->name.begin(), column->name.end());
  }
  Scope found;
  std::ranges::copy_if(scope, std::back_inserter(found), [&](const ScopedColumn& column) {
    return ids.contains(column.attribute->id) ||
           std::ranges::any_of(names, [&](const auto& name) { return is_called(column, name); });
  });
  return found;
}

}  // namespace

DataFrame Frame::with_column(std::string name, const Expr& value) const {
  const Expr bound = without_name(bind(value));
  std::shared_ptr<Frame> result;
  if (additions_.in_a_row >= max_projections_in_a_row) result = with_addition(name, bound);
  if (!result) {
    const Expr added = UnresolvedAlias(bound, name);
    Exprs columns;
    for (const AttributeRef& column : visible()) {
      columns.push_back(absl::EqualsIgnoreCase(column->name, name) ? added : column);
    }
    if (std::ranges::find(columns, added) == columns.end()) columns.push_back(added);
    result = resolve(next(), [&](const Job&) { return FrameSelect(columns, input()); });
  }
  result->additions_.in_a_row = additions_.in_a_row + 1;
  return DataFrame(std::move(result));
}

// Resolves the value against just the columns that it mentions. Null unless it is a plain function
// of one row, and its name is new or of one column.
std::shared_ptr<Frame> Frame::with_addition(const std::string& name, const Expr& value) const {
  const auto is_replaced = [&](const ScopedColumn& column) { return is_called(column, name); };
  if (has_subquery(value) || !collect(value, Star).empty() ||
      std::ranges::count_if(scope_, is_replaced) > 1 ||
      std::ranges::any_of(scope_, &ScopedColumn::hidden)) {
    return nullptr;
  }
  if (additions_.aliases.empty() && ColumnSet(visible()).size() < scope_.size()) return nullptr;
  Scope mentioned = mentioned_in(value, scope_);
  Attributes inputs;
  for (const ScopedColumn& column : mentioned) inputs.push_back(column.attribute);
  const Plan row = Values(std::move(inputs), Exprs());
  const Plan leaf = FragmentUse(std::make_shared<const Fragment>(row, std::move(mentioned)), true);

  std::shared_ptr<Frame> result;
  try {
    result = resolve(
        next(), [&](const Job&) { return FrameSelect(Exprs{UnresolvedAlias(value, name)}, leaf); });
  } catch (const Error&) {
    return nullptr;  // to be thrown again, with all the columns to suggest from
  }
  const auto* projection = result->plan_.as(Project);
  if (!projection || projection->child != row || !projection->columns[0].is(Alias)) return nullptr;

  result->additions_.aliases = additions_.aliases;
  result->additions_.aliases.push_back(projection->columns[0]);
  const ScopedColumn added = result->scope_[0];
  Scope& scope = result->scope_ = scope_;
  if (const auto replaced = std::ranges::find_if(scope, is_replaced); replaced != scope.end()) {
    *replaced = added;
  } else {
    scope.push_back(added);
  }
  result->plan_ = plan_;
  return result;
}

}  // namespace graft::frames
