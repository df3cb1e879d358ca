#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/plans/unresolved.h"

namespace graft::analyzer {

using NameSpan = std::span<const std::string>;

struct NamedColumn {
  std::string name;
  Expr value;  // an Attribute, except among the results of a SELECT that is being resolved
  std::shared_ptr<const TableName> table{};
  // The second copy of a USING key: `*` and its bare name pass it over.
  bool hidden = false;

  bool is_of(NameSpan qualifier) const;
};

// What the columns of a plan are called. Attributes carry no table name, so it is kept here.
class Names {
 public:
  Names() = default;
  explicit Names(const Attributes& attributes);
  explicit Names(std::vector<NamedColumn> columns) : columns_(std::move(columns)) {}

  void reserve(size_t count) { columns_.reserve(count); }
  void move_to_front(size_t position);
  void make_nullable_from(size_t position);
  void add(NamedColumn column) { columns_.push_back(std::move(column)); }
  const std::vector<NamedColumn>& columns() const { return columns_; }
  std::vector<NamedColumn> visible() const;

  struct Match {
    const NamedColumn* column;
    NameSpan fields;  // the parts of the name that follow the column's
  };
  // Takes as much of a dotted name for the table as it can. Throws if it could be two columns.
  std::optional<Match> find(NameSpan name) const;
  // Those that `qualifier.name` can mean.
  absl::InlinedVector<const NamedColumn*, 2> candidates(NameSpan qualifier,
                                                        std::string_view name) const;

 private:
  // Positions by a hash. It catches up at each lookup, since most Names get none.
  struct Index {
    absl::flat_hash_map<size_t, absl::InlinedVector<uint32_t, 2>> positions;
    uint32_t size = 0;
  };

  std::vector<NamedColumn> columns_;
  mutable Index by_name_;
  mutable Index by_table_and_name_;
  mutable size_t searches_ = 0;
};
// `t.a`, or `a` if it has no table.
std::string to_string(const NamedColumn& column);
std::string to_string(const Names& names);

// A resolved plan with the names of its columns: what each plan rule gets as its children, and
// gives back. The rule that takes one unwraps it, so none is left in the end.
GRAFT_NODE(Named, Plan, (std::shared_ptr<const Names>, names), (Plan, plan));
inline GRAFT_BEHAVIOUR(Named) { facts.resolved = false; }
using NamedPlan = Ref<NamedKind>;

NamedPlan named(Names names, Plan plan);
// Under the names of its attributes.
NamedPlan named(const Plan& plan);

// A plan that gives exactly these columns, each with an id of its own.
NamedPlan project(std::vector<NamedColumn> columns, const Plan& input, Context& context);
NamedPlan without_hidden(const NamedPlan& input, Context& context);

// Gives back a plan whose rows DISTINCT and set operations can compare, or throws.
const Plan& comparable(const Plan& plan);
// Each of its rows once.
Plan distinct_rows(const Plan& input);

}  // namespace graft::analyzer
