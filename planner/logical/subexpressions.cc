// Each loop of the runtime computes equal subexpressions once. This is for those that two loops
// have in common, or that compiled code first meets in a branch, which it forgets afterwards.

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <ranges>

#include "graft/algebra/interfaces/source.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/relation_rules.h"

namespace graft::optimizer {
namespace {

// An operator or a cast costs less to repeat than to keep.
bool is_worth_keeping(const Expr& expr) {
  return expr.is(Call) && deterministic(expr) && !foldable(expr);
}

// Whether a child is evaluated for every row that its parent is evaluated for.
bool always_evaluates(const Expr& parent, const Exprs& children, size_t child) {
  if (const auto* call = parent.as(AggregateCall)) {
    return !call->filter || child + 1 == children.size();
  }
  if (parent.is(CaseWhen) || parent.is(When) || parent.is(Coalesce) || parent.is(Connective) ||
      parent.is(In)) {
    return child == 0;
  }
  if (parent.is(Alias) || parent.is(NullTest) || parent.is(GetField)) return true;
  if (!parent.is(Call) && parent.facts().function.empty()) return false;
  // `a + 1 / b` does not divide where `a` is NULL.
  return !can_fail(children[child]) ||
         std::ranges::none_of(std::span(children).first(child), nullable);
}

// Visits the calls that are worth keeping, parents first and left to right, and says whether every
// row evaluates each. `visit` returns whether to look inside.
void each_call(const Exprs& roots, absl::FunctionRef<bool(const Expr&, bool always)> visit) {
  std::vector<std::pair<Expr, bool>> pending;
  for (const Expr& root : roots | std::views::reverse) {
    if (root.may_contain(Call)) pending.emplace_back(root, true);
  }
  absl::flat_hash_set<std::pair<const Node*, bool>> seen;
  while (!pending.empty()) {
    const auto [expr, always] = std::move(pending.back());
    pending.pop_back();
    if (!seen.emplace(expr.node(), always).second) continue;
    if (is_worth_keeping(expr) && !visit(expr, always)) continue;
    const Exprs children = expr.children();
    for (size_t i = children.size(); i-- > 0;) {
      if (!children[i].may_contain(Call)) continue;
      pending.emplace_back(children[i], always && always_evaluates(expr, children, i));
    }
  }
}

using Calls = absl::flat_hash_set<Expr>;

Calls calls_in(const Exprs& roots) {
  Calls calls;
  each_call(roots, [&](const Expr& call, bool) { return calls.insert(call).second; });
  return calls;
}

// The largest calls that every row evaluates in `roots`, and that were met before: among `others`,
// or in a branch.
Exprs repeated_calls(const Exprs& roots, const Calls& others) {
  Exprs repeated;
  Calls known;
  Calls in_branches;
  each_call(roots, [&](const Expr& call, bool always) {
    if (known.contains(call)) return false;
    if (!always) return in_branches.insert(call).second;
    known.insert(call);
    if (!others.contains(call) && !in_branches.contains(call)) return true;
    repeated.push_back(call);
    return false;
  });
  return repeated;
}

// The keys have a loop of their own, and so may each aggregate function.
Exprs repeated_in_groups(const Exprs& keys, const Exprs& aggregates) {
  std::vector<Exprs> loops{keys};
  for (const Expr& aggregate : aggregates) {
    if (!aggregate.may_contain(Call)) continue;
    for (const auto& call : collect(aggregate, AggregateCall)) loops.push_back({call});
  }
  Calls seen;
  Calls in_two;
  for (const Exprs& loop : loops) {
    for (const Expr& call : calls_in(loop)) {
      if (!seen.insert(call).second) in_two.insert(call);
    }
  }
  Exprs repeated;
  for (const Exprs& loop : loops) {
    std::ranges::copy(repeated_calls(loop, in_two), std::back_inserter(repeated));
  }
  return without_repeats(repeated);
}

// Some calls as columns of their own.
class Hoisted {
 public:
  Hoisted(const Exprs& calls, Context& context) {
    for (const Expr& call : calls) {
      definitions_.push_back(new_alias(call, call.as(Call)->function.name, context));
      columns_.emplace(call, to_attribute(definitions_.back()));
    }
  }

  Plan over(const Plan& input) const { return extended(input, definitions_); }
  Expr in(const Expr& expr) const {
    return expr.transform_down(GRAFT_CASES {
      GRAFT_CASE((call), call = Call.where(), when(columns_.contains(call))) {
        return columns_.at(call);
      };
    });
  }
  // `node` over another child, which has the columns.
  Plan in(const Plan& node, const Plan& child) const {
    return node.map_children<Expr>([&](const Expr& expr) { return in(expr); })
        .map_children([&](const Plan&) { return child; });
  }

 private:
  Exprs definitions_;
  absl::flat_hash_map<Expr, Expr> columns_;
};

Plan with_calls_below(const Plan& node, const Exprs& calls, Context& context) {
  if (calls.empty()) return {};
  const Hoisted hoisted(calls, context);
  return hoisted.in(node, hoisted.over(node.children()[0]));
}

// Such a conjunct may skip whole files, so it stays next to the scan.
bool source_wants(const Expr& conjunct, const Plan& input) {
  const auto* scan = input.as(Scan);
  if (!scan || !harmless(conjunct)) return false;
  if (scan->relation->takes_over()) return true;
  Exprs columns;
  for (const AttributeRef& column : scan->output) {
    columns.push_back(InputColumn(scan->ordinals[columns.size()], column->type));
  }
  const Expr pushed = substitute(conjunct, by_position(scan->output, columns));
  return scan->relation->supports(pushed) != FilterSupport::unsupported;
}

// Splits the filter at the first conjunct with a call that `reader` has too. What cannot fail and
// does not need the call goes first, which leaves it fewer rows.
Plan with_filter_split(const Plan& reader, const FilterNode& filter, Context& context) {
  const Calls read = calls_in(reader.children<Expr>());
  const Exprs tests = read.empty() ? Exprs() : conjuncts(filter.condition);
  for (auto test = tests.begin(); test != tests.end(); ++test) {
    if (!test->may_contain(Call)) continue;
    const auto is_read = [&](const Expr& call) { return read.contains(call); };
    const Exprs calls = only(repeated_calls({*test}, read), is_read);
    if (calls.empty() || source_wants(*test, filter.child)) continue;
    const Hoisted hoisted(calls, context);
    Exprs before(tests.begin(), test);
    Exprs after;
    for (const Expr& later : std::span(test, tests.end())) {
      const Expr rewritten = hoisted.in(later);
      const bool goes_first = harmless(later) && (rewritten == later);
      (goes_first ? before : after).push_back(rewritten);
    }
    return hoisted.in(reader, filtered(hoisted.over(filtered(filter.child, before)), after));
  }
  return {};
}

}  // namespace

// ShareSubexpressions: a function that two operators call for the same row is called once.
//   SELECT f(a) FROM t WHERE b > 0 AND f(a) > 1
//     =>   SELECT x FROM (SELECT f(a) AS x FROM t WHERE b > 0) WHERE x > 1
// A call that stands only in branches stays there: the branch may be what keeps it from failing.
GRAFT_RULE(ShareSubexpressions, .order = Order::top_down) {
  GRAFT_CASE((reader, filter),
             reader = Project(_, filter = Filter(_, _)) | Aggregate(_, _, filter = Filter(_, _)),
             when(filter->condition.may_contain(Call) && deterministic(filter->condition))) {
    return with_filter_split(reader, *filter, context);
  };
  GRAFT_CASE((groups, keys, aggregates), groups = Aggregate(keys, aggregates, _),
             when(groups.may_contain(Call))) {
    return with_calls_below(groups, repeated_in_groups(keys, aggregates), context);
  };
  GRAFT_CASE((project, columns), project = Project(columns, _), when(project.may_contain(Call))) {
    return with_calls_below(project, repeated_calls(columns, {}), context);
  };
}

}  // namespace graft::optimizer
