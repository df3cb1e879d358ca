#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "graft/analyzer/resolution/grouping.h"

namespace graft::analyzer {

// The Aggregate of one SELECT. Aggregate functions are collected while its clauses are resolved,
// and each leaves behind the column in which the Aggregate will give it.
class Aggregation {
 public:
  Expr add_call(const Expr& aggregate_call, Context& context);
  // `use` is grouping() or grouping_id(), with resolved arguments.
  Expr add_indicator(const Ref<UnresolvedFunctionKind>& use, DataType type, Context& context);

  bool is_empty() const { return collected_.empty(); }
  // Aliases of the AggregateCalls.
  const Exprs& calls() const { return aggregates_; }
  // Of the columns that were left behind.
  const ColumnSet& ids() const { return ids_; }
  bool is_read_by(const Expr& expr) const { return references(expr).intersects(ids_); }

  // Comes before what follows. `input` holds the ids of the columns being grouped.
  void group_by(Grouping grouping, const ColumnSet& input, Context& context);
  const Exprs& keys() const { return grouping_.keys; }
  ColumnSet key_ids() const { return ColumnSet(key_columns_); }
  // The same value, computed above the Aggregate. Throws if it reads a column that is no key.
  Expr lift(const Expr& expr) const;
  Plan build(Plan input, Context& context);

 private:
  struct Indicator {
    Ref<UnresolvedFunctionKind> use;
    AttributeRef column;
  };

  Expr indicator_value(const Indicator& indicator, const std::vector<bool>& set) const;
  Plan build_with_sets(Plan input, Context& context);

  absl::flat_hash_map<Expr, Expr> collected_;
  ColumnSet ids_;
  Exprs aggregates_;  // Aliases
  std::vector<Indicator> indicators_;

  Grouping grouping_;
  Attributes key_columns_;
  // The keys whose columns are not the keys themselves.
  absl::flat_hash_map<Expr, Expr> computed_keys_;
  Substitution renamed_keys_;
  ColumnSet ungrouped_;
};

// Whether an unresolved expression calls an aggregate function at its top.
bool is_aggregate_function(const Expr& expr, Context& context);

// These hand a function to the Aggregation that it belongs to, or throw if it is misplaced. That is
// the innermost query whose columns it reads, which for a subquery may be one around it.
Expr collect_aggregate(const Expr& aggregate_call, Context& context);
Expr collect_grouping(const Ref<UnresolvedFunctionKind>& use, DataType type, Context& context);

}  // namespace graft::analyzer
