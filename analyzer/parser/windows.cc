// OVER and WINDOW.

#include "graft/analyzer/parser/windows.h"

#include <absl/strings/ascii.h>

#include "graft/algebra/expressions/unresolved_window.h"

namespace graft::parser {
namespace {

// A definition may hold a subquery with windows of its own, so each level can double the query.
constexpr uint64_t max_copied_nodes = 2'000'000;

// Unlike in a query's ORDER BY, a number is no position.
Expr sort_key(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, sort_order(in, expression(in)));
}

Expr frame_bound(Tokens& in) {
  const size_t start = in.position();
  if (in.accept("CURRENT", "ROW")) return in.finish(start, FrameBound(FrameSide::current, Expr()));
  const Expr offset = in.accept("UNBOUNDED") ? Expr() : expression(in);
  const bool precedes = in.at("PRECEDING");
  if (!in.accept_any({"PRECEDING", "FOLLOWING"})) in.fail("PRECEDING or FOLLOWING");
  return in.finish(start,
                   FrameBound(precedes ? FrameSide::preceding : FrameSide::following, offset));
}

Expr window_spec(Tokens& in) {
  const size_t start = in.position();
  if (!in.at("(")) return in.finish(start, WindowName(in.name()));
  if (in.at_name(1) && in.at(")", 2)) return in.parenthesized(window_spec);

  in.expect("(");
  WindowSpecNode spec{.unit = FrameUnit::rows};
  if (in.accept("CLUSTER", "BY")) {
    spec.partition = in.list(expression);
  } else {
    if (in.accept("PARTITION", "BY") || in.accept("DISTRIBUTE", "BY")) {
      spec.partition = in.list(expression);
    }
    if (in.accept("ORDER", "BY") || in.accept("SORT", "BY")) spec.order = in.list(sort_key);
  }
  if (in.at("RANGE")) spec.unit = FrameUnit::range;
  if (in.accept_any({"ROWS", "RANGE"})) {
    const bool has_end = in.accept("BETWEEN");
    spec.start = frame_bound(in);
    if (has_end) in.expect("AND");
    spec.end = has_end ? frame_bound(in) : FrameBound(FrameSide::current, Expr());
  }
  in.expect(")");
  return in.finish(start, WindowSpec(spec.partition, spec.order, spec.unit, spec.start, spec.end));
}

using Definitions = absl::flat_hash_map<std::string, Expr>;

Expr definition_of(std::string_view name, const Definitions& definitions) {
  const auto found = definitions.find(absl::AsciiStrToLower(name));
  return found == definitions.end() ? Expr() : found->second;
}

Definitions window_definitions(Tokens& in) {
  Definitions written;
  do {
    const size_t start = in.position();
    const std::string name = in.name();
    in.expect("AS");
    if (!written.emplace(absl::AsciiStrToLower(name), window_spec(in)).second) {
      throw Error("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
                  fmt::format("The window `{}` is defined twice.", name), in.since(start));
    }
  } while (in.accept(","));

  Definitions specs = written;
  for (auto& [name, spec] : specs) {
    if (!spec.is(WindowName)) continue;
    const std::string& other = spec.as(WindowName)->name;
    const Expr target = definition_of(other, written);
    if (!target || !target.is(WindowSpec)) {
      throw Error("INVALID_SQL_SYNTAX.UNRESOLVED_WINDOW_REFERENCE",
                  fmt::format("This WINDOW clause does not spell out a window `{}`.", other),
                  spec.origin());
    }
    spec = target;
  }
  return specs;
}

}  // namespace

Expr sort_order(Tokens& in, Expr value) {
  const bool ascending = !in.accept("DESC");
  if (ascending) in.accept("ASC");
  const bool nulls_first =
      in.accept("NULLS", "FIRST") || (!in.accept("NULLS", "LAST") && ascending);
  return SortOrder(std::move(value), ascending, nulls_first);
}

Expr window_call(Tokens& in, const UnresolvedFunctionNode& call, bool ignore_nulls) {
  // OVER may also be an alias.
  if (!in.at("OVER") || !(in.at("(", 1) || in.at_name(1)) || in.at("FROM", 1)) return {};
  in.take();
  return UnresolvedWindow(call.name, call.arguments, call.distinct, call.filter, ignore_nulls,
                          window_spec(in));
}

Plan with_named_windows(Tokens& in, Plan plan) {
  const size_t start = in.position();
  if (!in.accept("WINDOW")) return plan;
  const Definitions definitions = window_definitions(in);
  const uint64_t size = plan.size();
  plan = plan.transform(GRAFT_CASES {
    GRAFT_CASE((name), WindowName(name)) { return definition_of(name, definitions); };
  });
  if (plan.size() <= size + max_copied_nodes) return plan;
  throw Error("QUERY_TOO_COMPLEX",
              fmt::format("Repeating these windows at each use grows the query by more than {} "
                          "nodes.",
                          max_copied_nodes),
              in.since(start));
}

}  // namespace graft::parser
