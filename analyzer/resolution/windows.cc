#include "graft/analyzer/resolution/windows.h"

#include "graft/algebra/expressions/unresolved.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/window_function.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/aggregation.h"
#include "graft/analyzer/resolution/frames.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

using Spec = Ref<WindowSpecKind>;

std::shared_ptr<const WindowFunction> window_function(std::string_view name, Context& context) {
  return std::dynamic_pointer_cast<const WindowFunction>(
      context.get<const Registry>().find<Function>(name));
}

Error unsupported_syntax(std::string_view function, std::string_view syntax) {
  return {"INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
          fmt::format("`{}` takes no {}.", function, syntax)};
}

Spec checked_spec(const Spec& spec) {
  for (const Expr& key : spec->partition) {
    if (type_of(key).is_orderable()) continue;
    throw Error("EXPRESSION_TYPE_IS_NOT_ORDERABLE",
                fmt::format("Rows cannot be partitioned by {}, whose type is {}.", quoted(key),
                            to_sql(type_of(key))),
                key.origin());
  }
  return Spec(spec.map_children([](const Expr& part) { return reusable(part); }));
}

// What cannot be computed now is left for the rows that reach it.
Exprs folded(Exprs arguments, Context& context) {
  for (Expr& argument : arguments) {
    if (!foldable(argument) || argument.is(Literal)) continue;
    try {
      argument = Literal(context.get<const Evaluator>().evaluate(argument, context));
    } catch (const Error&) {
      continue;
    }
  }
  return arguments;
}

Expr function_over(const UnresolvedWindowNode& use, WindowFunction::Traits traits, const Spec& spec,
                   Context& context) {
  if (use.distinct || use.filter) throw unsupported_syntax(use.name, "DISTINCT or FILTER");
  if (use.ignore_nulls && !traits.can_ignore_nulls) {
    throw unsupported_syntax(use.name, "IGNORE NULLS");
  }
  const Ref<CallKind> plain(call(use.name, folded(use.arguments, context), context));
  if (traits.needs_order && spec->order.empty()) {
    throw Error("WINDOW_FUNCTION_FRAME_NOT_ORDERED",
                fmt::format("`{}` needs a window with ORDER BY.", use.name));
  }
  const Spec framed = with_frame(spec);
  Frame frame = resolve_frame(*framed, context);
  if (!traits.reads_frame) {
    if (spec->start && (frame.start || spec->end != FrameBound(FrameSide::current, Expr()))) {
      throw Error("WINDOW_FUNCTION_AND_FRAME_MISMATCH",
                  fmt::format("`{}` reads its whole partition, and takes no frame.", use.name));
    }
    frame = {};
  }
  return Over(WindowCall(plain->function, plain->arguments, use.ignore_nulls, Expr(), frame.unit,
                         frame.start, frame.end),
              spec->partition, spec->order);
}

// These have an order of their own.
bool takes_whole_partitions(const UnresolvedWindowNode& use) {
  // WITHIN GROUP has become more arguments.
  if (use.name == "listagg" || use.name == "string_agg") return use.arguments.size() > 2;
  return use.name == "median" || use.name == "percentile_cont" || use.name == "percentile_disc";
}

// The call is resolved as in a SELECT of its own, so that whatever rule turns it into aggregates
// serves here too.
Expr aggregate_over(const UnresolvedWindowNode& use, const Spec& spec, Context& context) {
  const Expr function = UnresolvedFunction(use.name, use.arguments, use.distinct, use.filter);
  Aggregation aggregation;
  const Expr value = resolve(
      function, {Clause::select, Names(), references(function), nullptr, &aggregation}, context);
  if (aggregation.calls().empty()) {
    throw Error(
        "UNSUPPORTED_EXPR_FOR_WINDOW",
        fmt::format("`{}` is no window or aggregate function, so it takes no OVER.", use.name));
  }
  if (use.ignore_nulls) throw unsupported_syntax(use.name, "IGNORE NULLS");
  if (use.distinct) {
    throw Error("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "A call with OVER takes no DISTINCT.");
  }
  const Frame frame = resolve_frame(*with_frame(spec), context);
  if (takes_whole_partitions(use) && (frame.start || frame.end || !spec->order.empty())) {
    throw Error("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC",
                fmt::format("`{}` takes no window with ORDER BY or a frame.", use.name));
  }
  Substitution calls = aliases_in(aggregation.calls());
  for (auto& [id, call] : calls) {
    const AggregateCallNode aggregate = *call.as(AggregateCall);
    call = Over(WindowCall(aggregate.function, aggregate.arguments, false, aggregate.filter,
                           frame.unit, frame.start, frame.end),
                spec->partition, spec->order);
  }
  return substitute(value, calls);
}

// The Windows of one level, each with all the calls that share its keys.
class WindowList {
 public:
  Expr add(const Ref<OverKind>& use, Context& context) {
    Expr& column = columns_[use];
    if (column && deterministic(use)) return column;
    const Expr keys = Tuple(Exprs{Tuple(use->partition), Tuple(use->order)});
    const auto [known, is_new] = positions_.try_emplace(keys, windows_.size());
    if (is_new) windows_.push_back({use->partition, use->order});
    const std::string& name = use->call.as(WindowCall)->function.name;
    Exprs& calls = windows_[known->second].calls;
    calls.push_back(new_alias(use->call, name, context));
    return column = to_attribute(calls.back());
  }

  Plan build(Plan input) const {
    for (const WindowNode& window : windows_) {
      input = Window(window.partition, window.order, window.calls, std::move(input));
    }
    return input;
  }

 private:
  std::vector<WindowNode> windows_;
  absl::flat_hash_map<Expr, size_t> positions_;
  absl::flat_hash_map<Expr, Expr> columns_;
};

}  // namespace

GRAFT_SHOW(Over) {
  out << node->call << " OVER "
      << WindowSpec(node->partition, node->order, FrameUnit::rows, Expr(), Expr());
}

Plan compute_windows(std::span<Expr* const> exprs, Plan input) {
  // A call goes one level above the highest that it reads.
  std::vector<WindowList> levels;
  std::vector<ColumnSet> columns;
  const auto take_out = GRAFT_CASES {
    GRAFT_CASE((use), use = Over.where()) {
      const ColumnSet read = references(use);
      size_t level = columns.size();
      while (level > 0 && !read.intersects(columns[level - 1])) --level;
      levels.resize(std::max(levels.size(), level + 1));
      columns.resize(levels.size());
      Expr column = levels[level].add(use, context);
      columns[level].insert(column.as(Attribute)->id);
      return column;
    };
  };
  for (Expr* expr : exprs) {
    if (expr->may_contain(Over)) *expr = expr->transform(take_out);
  }
  for (const WindowList& level : levels) input = level.build(std::move(input));
  return input;
}

// ResolveWindows: a call with OVER gets its function and its frame.
//   sum(v) OVER (ORDER BY k RANGE 5 PRECEDING)   =>   sum(v) RANGE FROM k - 5 TO CURRENT ROW
// An aggregate among the arguments belongs to the SELECT's own Aggregate, below the window.
GRAFT_RULE_TO(ResolveWindows, Expr, .mandatory = true) {
  GRAFT_CASE((use, spec),
             use = UnresolvedWindow.where(UnresolvedWindow.spec = (spec = WindowSpec.where()))) {
    const auto function = window_function(use->name, context);
    return function ? function_over(*use, function->traits(), checked_spec(spec), context)
                    : aggregate_over(*use, checked_spec(spec), context);
  };
  GRAFT_CASE((name), WindowName(name)) {
    throw Error("MISSING_WINDOW_SPECIFICATION",
                fmt::format("No WINDOW clause defines the window `{}`.", name));
  };
  GRAFT_CASE((name), UnresolvedFunction(name, _, _, _), when(window_function(name, context))) {
    throw Error("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE",
                fmt::format("`{}` is a window function, and needs OVER.", name));
  };
}

// CheckWindows: only a SELECT list and ORDER BY take their windows out. Any other is still there.
//   FROM t WHERE rank() OVER (ORDER BY a) = 1
GRAFT_RULE(CheckWindows, .order = Order::top_down, .scope = Scope::enter_nested,
           .mandatory = true) {
  GRAFT_CASE((filter), AggregateCall(_, _, _, filter), when(filter && has_window(filter))) {
    throw Error("INVALID_AGGREGATE_FILTER.CONTAINS_WINDOW_FUNCTION",
                "The FILTER of an aggregate cannot use a window function.");
  };
  GRAFT_CASE((use), use = Over.where()) {
    throw Error("UNSUPPORTED_EXPR_FOR_OPERATOR",
                fmt::format("{} can only be in a SELECT list or in ORDER BY, outside aggregate "
                            "functions. Compute it in a subquery.",
                            quoted(use)));
  };
}

}  // namespace graft::analyzer
