#pragma once

// What the on-demand rules share while one plan is being resolved.

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <utility>
#include <vector>

#include "graft/analyzer/resolution/names.h"
#include "graft/rules/phase.h"

namespace graft::analyzer {

class Aggregation;

enum class Clause : uint8_t { select, where, group_by, having, order_by, other };

// What the names in one clause's expressions can mean.
struct NameScope {
  Clause clause;
  const Names& columns;
  const ColumnSet& ids;  // of `columns`
  // The SELECT's own results. In HAVING and ORDER BY they come before `columns`; elsewhere after.
  const Names* results = nullptr;
  // Collects the aggregate functions, where they are allowed.
  Aggregation* aggregation = nullptr;
};
NameScope scope_of(Clause clause, const NamedPlan& input);

// A definition of a With. Inside a recursive one, `plan` is its WorkingTable, or else absent.
struct CommonTable {
  std::string name;
  Plan plan{};
  bool used = false;
  int doublings = 0;  // how many definitions that are read twice lie inside each other in it
};

// A service in the context. Its vectors have the innermost last.
struct Resolver {
  std::shared_ptr<const Phase> phase;
  std::vector<const NameScope*> scopes{};
  std::vector<const Names*> lambda_scopes{};
  std::vector<CommonTable> common_tables{};
  int doublings_read = 0;  // the most, by the definition that is being resolved
  // The views that have been read, and whether each is being resolved now.
  absl::node_hash_map<Plan, bool> views{};
  int depth = 0;        // of queries inside queries
  int scope_depth = 0;  // as `scopes`, but a view does not start it afresh
  // For reuse.h.
  absl::flat_hash_set<ColumnId> repeated_draws{};
  uint64_t copied_nodes = 0;
  uint64_t copied_operators = 0;
};

// Gives a variable another value for as long as it lives.
template <class T>
class Override {
 public:
  Override(T& variable, T value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

// Puts a scope inside the current ones for as long as it lives.
class EnterScope {
 public:
  EnterScope(const NameScope& scope, Context& context);
  EnterScope(const EnterScope&) = delete;
  EnterScope& operator=(const EnterScope&) = delete;
  ~EnterScope();

 private:
  Resolver& resolver_;
};

// These resolve a tree from the leaves up, or throw. A plan sees the current scopes as outer ones.
NamedPlan resolve(const Plan& plan, Context& context);
Expr resolve(const Expr& expr, const NameScope& scope, Context& context);
// As resolve(), but a bare NULL becomes a BOOLEAN.
Expr resolve_condition(const Expr& condition, const NameScope& scope, Context& context);
// With no column of its own in scope.
Expr resolve_alone(const Expr& expr, Context& context);
// A plan that gives just the columns that a user sees.
Plan resolve_query(const Plan& plan, Context& context);

// Gives back a node whose children are resolved if it is too, and otherwise throws the reason.
Plan checked(Plan plan, Context& context);

}  // namespace graft::analyzer
