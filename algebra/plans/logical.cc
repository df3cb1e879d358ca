// What the logical nodes are like. They print in show.cc.

#include "graft/algebra/plans/logical.h"

#include <algorithm>
#include <limits>

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {
namespace {

using RowLimit = std::optional<uint64_t>;

RowLimit max_rows(const Plan& plan) { return plan.facts().max_rows; }

RowLimit plus(RowLimit a, RowLimit b) {
  uint64_t sum = 0;
  return a && b && !__builtin_add_overflow(*a, *b, &sum) ? RowLimit(sum) : std::nullopt;
}

RowLimit times(RowLimit a, RowLimit b) {
  uint64_t product = 0;
  return a && b && !__builtin_mul_overflow(*a, *b, &product) ? RowLimit(product) : std::nullopt;
}

RowLimit at_least_one(RowLimit rows) {
  return rows ? RowLimit(std::max<uint64_t>(*rows, 1)) : rows;
}

bool is_condition(const Expr& expr) { return expr && type_of(expr).is(TypeId::boolean); }

bool all_named(const Exprs& exprs) {
  return std::ranges::all_of(exprs, [](const Expr& e) { return e.is(Attribute) || e.is(Alias); });
}

bool all_deterministic(const Exprs& exprs) {
  return std::ranges::all_of(exprs, [](const Expr& expr) { return deterministic(expr); });
}

template <class List>
bool has_types_of(const Attributes& output, const List& values) {
  return std::ranges::equal(output, values, [](const AttributeRef& column, const Expr& value) {
    return column->type == type_of(value);
  });
}

bool rows_fit(const Attributes& output, const Exprs& rows) {
  return std::ranges::all_of(rows, [&](const Expr& row) {
    const auto* tuple = row.as(Tuple);
    return tuple && has_types_of(output, tuple->values);
  });
}

// A group shows one of its equal keys, and a filter could tell 0.0 from -0.0.
bool equal_means_identical(DataType type) { return !type.is_floating() && !type.is_nested(); }

}  // namespace

GRAFT_BEHAVIOUR(Scan) { facts.output = node->output; }

GRAFT_BEHAVIOUR(Values) {
  facts.resolved = rows_fit(node->output, node->rows);
  facts.output = node->output;
  facts.max_rows = node->rows.size();
  facts.estimate_rows = [rows = node->rows.size()](auto) { return static_cast<double>(rows); };
}

GRAFT_BEHAVIOUR(Project) {
  facts.resolved = all_named(node->columns);
  if (!facts.resolved) return;
  facts.output = to_attributes(node->columns);
  facts.max_rows = max_rows(node->child);
  if (all_deterministic(node->columns)) {
    facts.passes[0] = ColumnSet(facts.output) & output_ids(node->child);
  }
}

GRAFT_BEHAVIOUR(Filter) {
  facts.resolved = is_condition(node->condition);
  facts.max_rows = max_rows(node->child);
  if (deterministic(node->condition)) facts.passes[0] = output_ids(node->child);
}

GRAFT_BEHAVIOUR(Aggregate) {
  facts.resolved = all_named(node->keys) && all_named(node->aggregates);
  if (!facts.resolved) return;
  facts.output.reserve(node->keys.size() + node->aggregates.size());
  for (const Expr& key : node->keys) facts.output.push_back(to_attribute(key));
  for (const Expr& aggregate : node->aggregates) facts.output.push_back(to_attribute(aggregate));
  if (node->keys.empty()) {
    facts.max_rows = 1;
    facts.estimate_rows = [](auto) { return 1.0; };
    return;
  }
  facts.max_rows = max_rows(node->child);
  if (!all_deterministic(node->keys) || !all_deterministic(node->aggregates)) return;
  ColumnSet& keys = facts.passes[0].emplace();
  for (const Expr& key : node->keys) {
    const auto* column = key.as(Attribute);
    if (column && equal_means_identical(column->type)) keys.insert(column->id);
  }
}

GRAFT_BEHAVIOUR(Join) {
  using enum JoinType;
  const JoinType type = node->type;
  const bool left_only = type == semi || type == anti;
  const bool pads_left = type == right || type == full;
  const bool pads_right = type == left || type == full || type == single;

  facts.resolved = is_condition(node->condition);
  const size_t left_width = output_of(node->left).size();
  if (left_only) facts.output = output_of(node->left);
  const size_t last_padded = pads_right ? facts.output.size() : left_width;
  for (size_t i = pads_left ? 0 : left_width; i < last_padded; ++i) {
    facts.output[i] = as_nullable(facts.output[i]);
  }

  const RowLimit left_rows = max_rows(node->left);
  const RowLimit right_rows = max_rows(node->right);
  if (left_only || type == single) {
    facts.max_rows = left_rows;
  } else if (type == full) {
    facts.max_rows = plus(times(left_rows, right_rows), plus(left_rows, right_rows));
  } else {
    facts.max_rows = times(pads_left ? at_least_one(left_rows) : left_rows,
                           pads_right ? at_least_one(right_rows) : right_rows);
  }

  if (!deterministic(node->condition)) return;
  if (!pads_left) facts.passes[0] = output_ids(node->left);
  if (!pads_right && !left_only) facts.passes[1] = output_ids(node->right);
}

GRAFT_BEHAVIOUR(MarkJoin) {
  facts.resolved =
      is_condition(node->condition) && is_condition(node->test) && node->mark.is(Attribute);
  if (!facts.resolved) return;
  const AttributeRef mark(node->mark);
  facts.output = output_of(node->left);
  facts.output.push_back(mark);
  facts.needs = facts.needs - ColumnSet({mark});
  facts.max_rows = max_rows(node->left);
  facts.estimate_rows = [](std::span<const double> rows) { return rows[0]; };
  if (deterministic(node->condition) && deterministic(node->test)) {
    facts.passes[0] = output_ids(node->left);
  }
}

GRAFT_BEHAVIOUR(Sort) {
  facts.resolved = std::ranges::all_of(node->order, [](const Expr& e) { return e.is(SortOrder); });
  facts.max_rows = max_rows(node->child);
  if (all_deterministic(node->order)) facts.passes[0] = output_ids(node->child);
}

GRAFT_BEHAVIOUR(Limit) {
  facts.max_rows = node->count;
  if (const RowLimit rows = max_rows(node->child)) {
    const uint64_t left = *rows - std::min(*rows, node->offset);
    facts.max_rows = std::min(left, node->count.value_or(left));
  }
  const uint64_t count = node->count.value_or(std::numeric_limits<uint64_t>::max());
  facts.estimate_rows = [count, offset = node->offset](std::span<const double> rows) {
    return std::clamp(rows[0] - static_cast<double>(offset), 0.0, static_cast<double>(count));
  };
}

GRAFT_BEHAVIOUR(Union) {
  facts.needs = ColumnSet(facts.output);
  facts.output = node->output;
  facts.max_rows = 0;
  for (const Plan& input : node->inputs) {
    facts.resolved &= has_types_of(node->output, output_of(input));
    facts.max_rows = plus(facts.max_rows, max_rows(input));
  }
}

GRAFT_BEHAVIOUR(Expand) {
  const size_t copies = node->projections.size();
  facts.resolved = rows_fit(node->output, node->projections);
  facts.output = node->output;
  facts.max_rows = times(max_rows(node->child), copies);
  facts.estimate_rows = [copies](std::span<const double> rows) {
    return rows[0] * static_cast<double>(copies);
  };
}

Plan scan_of(RelationRef relation, Context& context) {
  Ordinals ordinals;
  Attributes output;
  for (const Field& field : relation->schema()) {
    ordinals.push_back(static_cast<uint32_t>(ordinals.size()));
    output.push_back(new_attribute(field, context));
  }
  return Scan(std::move(relation), std::move(ordinals), std::move(output));
}

}  // namespace graft
