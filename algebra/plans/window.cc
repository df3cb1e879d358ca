#include "graft/algebra/plans/window.h"

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/window_function.h"

namespace graft {
namespace {

bool fits_function(const WindowCallNode& call) {
  const Function* function = call.function.definition.get();
  if (const auto* window = dynamic_cast<const WindowFunction*>(function)) {
    return !call.filter && (!call.ignore_nulls || window->traits().can_ignore_nulls);
  }
  return dynamic_cast<const AggregateFunction*>(function) && !call.ignore_nulls &&
         (!call.filter || type_of(call.filter).is(TypeId::boolean));
}

bool is_valid_edge(const Expr& edge, FrameUnit unit, const Exprs& order) {
  if (!edge) return true;
  if (unit == FrameUnit::rows) {
    return edge.is(Literal) && type_of(edge).is(TypeId::integer) && !nullable(edge);
  }
  if (edge.is(CurrentRow)) return true;
  return order.size() == 1 && type_of(edge).storage() < Storage::string &&
         can_cast(type_of(order[0]), type_of(edge));
}

void add_calls(const Exprs& calls, Attributes& output) {
  for (const Expr& call : calls) output.push_back(to_attribute(call));
}

void show_window(const char* name, const auto& node, Printer& out) {
  out << name << " [" << node->calls << ']';
  if (!node->partition.empty()) out << ", partition=[" << node->partition << ']';
  if (!node->order.empty()) out << ", order=[" << node->order << ']';
  out << ' ' << node->child;
}

}  // namespace

GRAFT_BEHAVIOUR(CurrentRow) {
  facts.type = TypeId::null;
  facts.foldable = false;
}
GRAFT_SHOW(CurrentRow) { out << "CURRENT ROW"; }

GRAFT_BEHAVIOUR(WindowCall) {
  if (!fits_function(*node)) return;
  const Expr plain = dynamic_cast<const WindowFunction*>(node->function.definition.get())
                         ? Call(node->function, node->arguments)
                         : AggregateCall(node->function, node->arguments, false, Expr());
  facts.type = type_of(plain);
  facts.nullable = nullable(plain);
  facts.can_fail |= can_fail(plain);
  facts.deterministic &= deterministic(plain);
  facts.foldable = false;
}

GRAFT_SHOW(WindowCall) {
  out << AggregateCall(node->function, node->arguments, false, node->filter);
  if (node->ignore_nulls) out << " IGNORE NULLS";
  if (!node->start && !node->end) return;
  out << (node->unit == FrameUnit::rows ? " ROWS" : " RANGE");
  if (node->start) out << " FROM " << node->start;
  if (node->end) out << " TO " << node->end;
}

bool is_valid_window(const Exprs& partition, const Exprs& order, const Exprs& calls) {
  const auto is_key = [](const Expr& key) { return type_of(key).is_orderable(); };
  const auto is_call = [&](const Expr& named) {
    const auto* call = named.is(Alias) ? named.as(Alias)->child.as(WindowCall) : nullptr;
    return call && is_valid_edge(call->start, call->unit, order) &&
           is_valid_edge(call->end, call->unit, order);
  };
  return std::ranges::all_of(partition, is_key) && std::ranges::all_of(calls, is_call) &&
         std::ranges::all_of(order, [](const Expr& key) { return key.is(SortOrder); });
}

GRAFT_BEHAVIOUR(Window) {
  facts.resolved = is_valid_window(node->partition, node->order, node->calls);
  if (!facts.resolved) return;
  add_calls(node->calls, facts.output);
  facts.max_rows = node->child.facts().max_rows;
  if (!deterministic(Tuple(node.children<Expr>()))) return;

  // A filter may drop whole partitions. It could tell 0.0 from -0.0, which share one.
  ColumnSet& keys = facts.passes[0].emplace();
  for (const Expr& key : node->partition) {
    const auto* column = key.as(Attribute);
    if (column && !column->type.is_floating() && !column->type.is_nested()) keys.insert(column->id);
  }
}
GRAFT_SHOW(Window) { show_window("Window", node, out); }

GRAFT_BEHAVIOUR(WindowExec) { add_calls(node->calls, facts.output); }
GRAFT_SHOW(WindowExec) { show_window("WindowExec", node, out); }

Plan with_row_numbers(Exprs partition, Exprs order, Plan child, Context& context) {
  const FunctionRef function = call("row_number", {}, context).as(Call)->function;
  const Expr number = WindowCall(function, Exprs(), false, Expr(), FrameUnit::rows, Expr(), Expr());
  return Window(std::move(partition), std::move(order),
                Exprs{new_alias(number, function.name, context)}, std::move(child));
}

}  // namespace graft
