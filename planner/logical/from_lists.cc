#include "graft/planner/logical/from_lists.h"
#include "graft/planner/logical/building.h"

namespace graft::optimizer {
namespace {

// The analyzer balances the tree of a longer list, and few rules look that far into one.
constexpr size_t most_items = 64;

bool is_comma(const Plan& plan) {
  const auto* join = plan.as(Join);
  return join && join->type == JoinType::inner && join->condition == Literal(true) &&
         !outer_references(join->right).intersects(output_ids(join->left));
}

Plans items_of(Plan list) {
  Plans items;
  for (; is_comma(list); list = Plan(list.as(Join)->left)) items.push_back(list.as(Join)->right);
  items.push_back(std::move(list));
  std::ranges::reverse(items);
  return items;
}

// Those that the condition does not read come last, as they were.
Plans by_first_mention(Plans items, const Expr& condition) {
  auto placed = items.begin();
  for (const AttributeRef& column : collect(condition, Attribute, Scope::enter_nested)) {
    const auto item = std::find_if(
        placed, items.end(), [&](const Plan& one) { return output_ids(one).contains(column->id); });
    if (item != items.end()) std::rotate(placed++, item, item + 1);
  }
  return items;
}

}  // namespace

// OrderFromLists: the tables of a FROM list stand in the order in which WHERE first reads them.
//   FROM b, a WHERE a.x = b.x   =>   FROM a, b WHERE a.x = b.x
// So no later rule depends on how the list was written, and subqueries that differ only in that are
// seen to be the same. A lateral item stays behind those that it reads.
GRAFT_RULE(OrderFromLists, .scope = Scope::enter_nested) {
  GRAFT_CASE((condition, list), Filter(condition, list = Join.where()), when(is_comma(list))) {
    const Plans written = items_of(list);
    if (written.size() > most_items) return {};
    const Plans items = by_first_mention(written, condition);
    if (items == written) return {};
    Plan joined = items[0];
    for (const Plan& item : std::span(items).subspan(1)) {
      joined = Join(JoinType::inner, joined, item, Literal(true));
    }
    return Project(columns_of(list), Filter(condition, joined));
  };
}

}  // namespace graft::optimizer
