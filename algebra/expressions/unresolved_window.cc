#include "graft/algebra/expressions/unresolved_window.h"

#include <absl/strings/ascii.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/unresolved.h"

namespace graft {
namespace {

Ref<WindowSpecKind> framed(const Ref<WindowSpecKind>& spec, FrameUnit unit, Expr start, Expr end) {
  return Ref<WindowSpecKind>(
      WindowSpec(spec->partition, spec->order, unit, std::move(start), std::move(end)));
}

Expr bound(FrameSide side) { return FrameBound(side, Expr()); }

// Spark names a result column after the call with all of its defaults filled in.
void show_as_column_name(UnresolvedWindowNode use, Printer& out) {
  Ref<WindowSpecKind> spec(use.spec);
  Exprs& arguments = use.arguments;
  const bool shifts = (use.name == "lag" || use.name == "lead") && !arguments.empty();
  const bool ranks = use.name == "rank" || use.name == "dense_rank" || use.name == "percent_rank";
  if (arguments.size() == (shifts ? 1 : 0) && (shifts || use.name == "ntile")) {
    arguments.push_back(Literal(1));
  }
  if (shifts) {
    if (arguments.size() == 2) arguments.push_back(Literal(Value()));
    Expr offset = arguments[1];
    const auto* literal = offset.as(Literal);
    if (use.name == "lag" && literal && literal->value.type().is_integral() && !nullable(offset)) {
      offset = Literal(Value::of_integer(TypeId::bigint, -literal->value.wide()));
    }
    const Expr row = FrameBound(FrameSide::following, offset);
    spec = framed(spec, FrameUnit::rows, row, row);
  } else if (ranks || use.name == "row_number" || use.name == "ntile") {
    spec = framed(spec, FrameUnit::rows, bound(FrameSide::preceding), bound(FrameSide::current));
  } else if (use.name.starts_with("first") || use.name.starts_with("last")) {
    arguments.resize(std::min<size_t>(arguments.size(), 1));
  }
  out << UnresolvedFunction(ranks ? absl::AsciiStrToUpper(use.name) : use.name, arguments,
                            use.distinct, use.filter);
  out << (use.ignore_nulls && !shifts ? " ignore nulls" : "") << " OVER " << with_frame(spec);
}

}  // namespace

bool ignores_nulls_by_argument(std::string_view function) {
  constexpr std::array names = {"first", "last", "first_value", "last_value", "any_value"};
  return std::ranges::find(names, function) != names.end();
}

Ref<WindowSpecKind> with_frame(const Ref<WindowSpecKind>& spec) {
  if (spec->start) return spec;
  const Expr start = bound(FrameSide::preceding);
  return spec->order.empty() ? framed(spec, FrameUnit::rows, start, bound(FrameSide::following))
                             : framed(spec, FrameUnit::range, start, bound(FrameSide::current));
}

// Like a Tuple, these two are no values. They have a type so as to count as resolved.
GRAFT_BEHAVIOUR(FrameBound) {
  facts.type = TypeId::null;
  facts.foldable = false;
}

GRAFT_BEHAVIOUR(WindowSpec) {
  facts.type = TypeId::null;
  facts.foldable = false;
}

GRAFT_SHOW(FrameBound) {
  if (node->side == FrameSide::current) {
    out << "CURRENT ROW";
    return;
  }
  node->offset ? out << node->offset : out << "UNBOUNDED";
  out << (node->side == FrameSide::preceding ? " PRECEDING" : " FOLLOWING");
}

GRAFT_SHOW(WindowSpec) {
  const char* gap = "";
  const auto clause = [&](const char* words) -> Printer& {
    return out << std::exchange(gap, " ") << words;
  };
  out << '(';
  if (!node->partition.empty()) clause("PARTITION BY ") << node->partition;
  if (!node->order.empty()) clause("ORDER BY ") << node->order;
  if (node->start) {
    clause(node->unit == FrameUnit::rows ? "ROWS" : "RANGE")
        << " BETWEEN " << node->start << " AND " << node->end;
  }
  out << ')';
}

GRAFT_SHOW(WindowName) { out << node->name; }

GRAFT_SHOW(UnresolvedWindow) {
  if (out.brief() && node->spec.is(WindowSpec)) return show_as_column_name(*node, out);
  out << UnresolvedFunction(node->name, node->arguments, node->distinct, node->filter)
      << (node->ignore_nulls ? " IGNORE NULLS" : "") << " OVER " << node->spec;
}

}  // namespace graft
