#include "graft/algebra/plans/common_tables.h"

namespace graft {
namespace {

void show_head(Printer& out, const char* name, uint32_t id, const auto& columns) {
  out << name << " #" << std::to_string(id) << " [" << columns << ']';
}

void show_recursion(Printer& out, const char* name, const auto& node) {
  show_head(out, name, node->id, node->output);
  if (node->max_levels) out << ", max_levels=" << std::to_string(*node->max_levels);
  if (node->max_rows) out << ", max_rows=" << std::to_string(*node->max_rows);
  out << ' ' << node->anchor << ' ' << node->step;
}

}  // namespace

bool is_self_contained(const Plan& plan) {
  if (!outer_references(plan).empty()) return false;
  ColumnSet own;
  for (const auto& recursion : collect(plan, Recursion, Scope::enter_nested)) {
    own.insert(recursion->id);
  }
  return std::ranges::all_of(collect(plan, WorkingTable, Scope::enter_nested),
                             [&](const auto& table) { return own.contains(table->id); });
}

bool has_columns_like(const Attributes& output, const Attributes& input) {
  return std::ranges::equal(output, input, [](const AttributeRef& a, const AttributeRef& b) {
    return a->type == b->type && (a->nullable || !b->nullable);
  });
}

GRAFT_BEHAVIOUR(Shared) {
  facts.resolved = std::ranges::all_of(node->columns, [](auto& e) { return e.is(Attribute); });
  if (!facts.resolved) return;
  facts.output = to_attributes(node->columns);
  facts.max_rows = node->child.facts().max_rows;
}

GRAFT_BEHAVIOUR(Recursion) {
  facts.resolved = has_columns_like(node->output, output_of(node->anchor)) &&
                   has_columns_like(node->output, output_of(node->step));
  facts.needs = ColumnSet(facts.output);
  facts.output = node->output;
  facts.estimate_rows = [](std::span<const double> rows) {
    constexpr double usual_levels = 10;
    return rows[0] + usual_levels * rows[1];
  };
}

// Planning has no sight of the anchor from here. Levels tend to be small beside what they join.
GRAFT_BEHAVIOUR(WorkingTable) {
  facts.output = node->output;
  facts.estimate_rows = [](auto) { return 100.0; };
}

GRAFT_BEHAVIOUR(SharedExec) { facts.output = to_attributes(node->columns); }
GRAFT_BEHAVIOUR(RecursionExec) { facts.output = node->output; }
GRAFT_BEHAVIOUR(WorkingTableExec) { facts.output = node->output; }

GRAFT_SHOW(Shared) {
  show_head(out, "Shared", node->id, node->columns);
  out << ' ' << node->child;
}

GRAFT_SHOW(SharedExec) {
  show_head(out, "SharedExec", node->id, node->columns);
  out << ' ' << node->child;
}

GRAFT_SHOW(Recursion) { show_recursion(out, "Recursion", node); }
GRAFT_SHOW(RecursionExec) { show_recursion(out, "RecursionExec", node); }
GRAFT_SHOW(WorkingTable) { show_head(out, "WorkingTable", node->id, node->output); }
GRAFT_SHOW(WorkingTableExec) { show_head(out, "WorkingTableExec", node->id, node->output); }

}  // namespace graft
