#include "graft/planner/physical/join_plans.h"

namespace graft::planner {
namespace {

// Columns are dropped after this many joins, or a long chain would hold a quadratic number of them.
constexpr size_t joins_between_projections = 16;

// A left join that has moved above another outer join reads columns that may now be NULL.
Expr over(const Expr& condition, const Plan& kept) {
  if (!kept.may_contain(Join)) return condition;
  const ColumnSet read = references(condition);
  Substitution columns;
  for (const AttributeRef& column : output_of(kept)) {
    if (column->nullable && read.contains(column->id)) columns.emplace(column->id, column);
  }
  return substitute(condition, columns);
}

Plan with_sides(const Plan& node, const Plan& first, const Plan& second) {
  if (const auto* mark = node.as(MarkJoin)) {
    return MarkJoin(first, second, mark->condition, mark->test, mark->mark).at(node.origin());
  }
  const auto& [type, left, right, condition] = *node.as(Join);
  const Plan join = type == JoinType::right  ? Join(type, second, first, over(condition, first))
                    : type == JoinType::left ? Join(type, first, second, over(condition, first))
                                             : Join(type, first, second, condition);
  return join.at(node.origin());
}

}  // namespace

const Hypergraph::Class::Member& member_among(const InputSet& inputs,
                                              const Hypergraph::Class& equal) {
  return *std::ranges::find_if(equal.members,
                               [&](const auto& member) { return inputs.contains(member.input); });
}

Plan JoinPlans::joined(Side first, Side second, const Meeting& meeting) {
  const InputSet inputs = first.inputs | second.inputs;
  Exprs tests;
  for (const uint32_t index : meeting.classes) {
    const Hypergraph::Class& equal = graph_.classes[index];
    tests.push_back(
        EqualTo(member_among(first.inputs, equal).value, member_among(second.inputs, equal).value));
  }
  for (const uint32_t index : meeting.predicates) {
    const Hypergraph::Predicate& predicate = graph_.predicates[index];
    const bool needless = !predicate.original.empty() && inputs.includes(predicate.original);
    if (!needless) tests.push_back(predicate.conjunct);
  }
  Plan plan = meeting.join ? with_sides(meeting.join->node, first.plan, second.plan)
                           : Join(JoinType::inner, first.plan, second.plan, conjunction(tests));
  if (meeting.join && !tests.empty()) plan = Filter(conjunction(tests), plan);

  const size_t before = std::max(first.inputs.size(), second.inputs.size());
  const bool is_due =
      inputs.size() / joins_between_projections > before / joins_between_projections;
  return is_due ? without_spent_columns(plan, inputs) : plan;
}

Plan JoinPlans::without_spent_columns(const Plan& plan, const InputSet& inputs) {
  const auto note = [&](const ColumnSet& read, const InputSet& needs) {
    for (const ColumnId id : read.ids()) readers_[id] |= needs;
  };
  if (readers_.empty()) {
    for (const Hypergraph::Class& equal : graph_.classes) {
      for (const auto& member : equal.members) note(references(member.value), equal.inputs);
    }
    for (const auto& test : graph_.predicates) note(references(test.conjunct), test.needs);
    for (const auto& join : graph_.operators) note(join.node.facts().needs, join.needs);
  }
  Exprs kept;
  for (const AttributeRef& column : output_of(plan)) {
    const auto readers = readers_.find(column->id);
    const bool is_read = readers != readers_.end() && !inputs.includes(readers->second);
    if (is_read || wanted_.contains(column->id)) kept.push_back(column);
  }
  return Project(std::move(kept), plan);
}

}  // namespace graft::planner
