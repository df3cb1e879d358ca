// The operators on two frames.

#include <absl/strings/match.h>

#include "graft/algebra/plans/bag_operations.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"

namespace graft {

using frames::Frame;

namespace {

DataFrame combine(auto operation, const DataFrame& first, const DataFrame& second) {
  first.frame().require_beside(second.frame());
  const DataFrame both =
      first.frame().then(operation(Plans{first.frame().input(), second.frame().query()}));
  return both.frame().standing_for(first.frame().scope());
}

bool has_column(const DataFrame& rows, std::string_view name) {
  return std::ranges::any_of(rows.frame().scope(), [&](const ScopedColumn& column) {
    return !column.hidden && absl::EqualsIgnoreCase(column.attribute->name, name);
  });
}

DataFrame arranged(const DataFrame& rows, const ColumnNames& names, bool allow_missing) {
  Cols columns;
  for (const std::string& name : names) {
    const bool is_padding = allow_missing && !has_column(rows, name);
    columns.push_back(is_padding ? lit(nullptr).as(name) : Col(rows.frame().column(name)));
  }
  return rows.select(columns);
}

}  // namespace

DataFrame DataFrame::join(const DataFrame& right, const Col& on, JoinType type) const {
  return frame_->join(right.frame(), [&](const Frame& both, Plan first, Plan second) {
    both.require_sides_named(on.expr());
    return UnresolvedJoin(type, std::move(first), std::move(second),
                          frames::without_name(both.bind(on.expr())), ColumnNames(), false);
  });
}

DataFrame DataFrame::join_using(const DataFrame& right, const ColumnNames& on,
                                JoinType type) const {
  return frame_->join(right.frame(), [&](const Frame& /*both*/, Plan first, Plan second) {
    return UnresolvedJoin(type, std::move(first), std::move(second), Expr(), on, false);
  });
}

DataFrame DataFrame::cross_join(const DataFrame& right) const { return join_using(right, {}); }

DataFrame DataFrame::union_all(const DataFrame& other) const {
  return combine(UnionAll, *this, other);
}

DataFrame DataFrame::union_by_name(const DataFrame& other, bool allow_missing_columns) const {
  ColumnNames names = columns();
  for (const std::string& name : other.columns()) {
    if (!has_column(*this, name)) names.push_back(name);
  }
  return arranged(*this, names, allow_missing_columns)
      .union_all(arranged(other, names, allow_missing_columns));
}

DataFrame DataFrame::intersect(const DataFrame& other) const {
  return combine(Intersect, *this, other);
}
DataFrame DataFrame::intersect_all(const DataFrame& other) const {
  return combine(IntersectAll, *this, other);
}
DataFrame DataFrame::except(const DataFrame& other) const { return combine(Except, *this, other); }
DataFrame DataFrame::except_all(const DataFrame& other) const {
  return combine(ExceptAll, *this, other);
}

Col DataFrame::scalar() const { return Col(ScalarSubquery(frame_->query())); }

Col DataFrame::contains(const Col& value) const {
  return Col(InSubquery(Exprs{frames::without_name(value.expr())}, frame_->query()));
}

}  // namespace graft
