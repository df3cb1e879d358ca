#pragma once

// What the strategies for aggregates share.

#include <absl/functional/function_ref.h>

#include <optional>
#include <string_view>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

using CallRef = Ref<AggregateCallKind>;

// Below this many rows, no rewrite saves the time that it takes to plan.
inline constexpr double rows_worth_a_rewrite = 20'000;

// Whether graft.planner.prefer names the strategy, which then is offered wherever it is correct,
// and at a cost that wins.
bool is_preferred(std::string_view strategy, Context& context);
inline constexpr double preferred_cost = -1e15;

// The cost of finding the group of one row of `input`, among so many.
double lookup_cost(const Exprs& keys, const Estimate& input, double groups);
// The cost of saving one state, and of loading and merging it.
inline constexpr double state_cost = 12;

inline std::vector<CallRef> calls_in(const Exprs& aggregates) {
  return collect(Tuple(aggregates), AggregateCall);
}
Exprs with_calls_replaced(const Exprs& aggregates, absl::FunctionRef<Expr(const CallRef&)> replace);
Exprs substituted(const Exprs& exprs, const Substitution& replacements);

// The same aggregate with the Projects right below it inlined, down to the first that computes.
Ref<AggregateKind> without_projects(Ref<AggregateKind> aggregate);

// Names AggregateCalls, each only once.
class NamedCalls {
 public:
  explicit NamedCalls(Context& context) : context_(context) {}

  const Exprs& aliases() const { return aliases_; }
  // `aggregate`, reading the calls' columns in place of the calls.
  Expr take(const Expr& aggregate);

 private:
  bool is_new(const Expr& call) const { return !deterministic(call) || !columns_.contains(call); }
  Expr add(const Expr& alias);

  Context& context_;
  Exprs aliases_;
  absl::flat_hash_map<Expr, Expr> columns_;
};

// An operator that `make` builds for the bare calls, and then any expressions over them.
Physical with_results(const Exprs& keys, const Exprs& aggregates, Context& context,
                      absl::FunctionRef<Physical(const Exprs& calls)> make);

}  // namespace graft::planner
