#include "graft/analyzer/resolution/join_chains.h"

#include <ranges>

#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"

namespace graft::analyzer {
namespace {

// A shorter chain keeps the shape in which it was written.
constexpr int shortest_chain = 128;

const UnresolvedJoinNode* as_link(const Plan& plan) {
  const auto* join = plan.as(UnresolvedJoin);
  const bool suits = join && (join->type == JoinType::inner || join->type == JoinType::left) &&
                     !join->natural && join->using_columns.size() < 2 && !join->right.is(Lateral) &&
                     !join->left.is(Named);
  return suits ? join : nullptr;
}

// The inputs in their order, at the leaves of a tree that is as low as can be.
Plan balanced_product(std::span<const Plan> inputs) {
  if (inputs.size() == 1) return inputs[0];
  const size_t half = inputs.size() / 2;
  return Join(JoinType::inner, balanced_product(inputs.first(half)),
              balanced_product(inputs.subspan(half)), Literal(true));
}

// Whether the planner is free to test it wherever its columns meet. What can fail it keeps where it
// is written, keys aside.
bool may_move(const Expr& condition) {
  const auto is_free = [](const Expr& part) {
    const auto* key = part.as(EqualTo);
    return !can_fail(part) || (key && !foldable(key->left) && !foldable(key->right));
  };
  return type_of(condition).is(TypeId::boolean) && deterministic(condition) &&
         !has_subquery(condition) && std::ranges::all_of(conjuncts(condition), is_free);
}

class Chain {
 public:
  Chain(const NamedPlan& first, Context& context)
      : names_(*first->names),
        ids_(output_ids(first->plan)),
        run_{first->plan},
        context_(context) {}

  void add(const UnresolvedJoinNode& join) {
    NamedPlan right = resolve(join.right, context_);
    // Only a plan that came resolved can be on both sides.
    if (ids_.intersects(output_ids(right->plan))) {
      right = named(copy_of(without_hidden(right, context_)->plan, context_));
    }
    ids_ |= output_ids(right->plan);
    const size_t first_new = names_.columns().size();
    const Expr condition = join.using_columns.empty()
                               ? add_on(*right->names, join.condition)
                               : add_using(*right->names, join.using_columns[0]);
    if (join.type == JoinType::left) names_.make_nullable_from(first_new);

    if (join.type == JoinType::inner && may_move(condition)) {
      run_.push_back(right->plan);
      if (condition != Literal(true)) conditions_.push_back(condition);
    } else {
      run_ = {checked(Join(join.type, take_run(), right->plan, condition), context_)};
    }
  }

  Plan finish() { return named(std::move(names_), take_run()); }

 private:
  Expr add_on(const Names& right, const Expr& written) {
    for (const NamedColumn& column : right.columns()) names_.add(column);
    if (!written) return Literal(true);
    return resolve_condition(written, {Clause::other, names_, ids_}, context_);
  }

  // The key comes first. Its other copy can still be reached through its table.
  Expr add_using(const Names& right, const std::string& key) {
    names_.move_to_front(key_position(names_, key, "left"));
    std::vector<NamedColumn> columns = right.columns();
    const auto copy = columns.begin() + static_cast<ptrdiff_t>(key_position(right, key, "right"));
    copy->hidden = true;
    const Expr equality = EqualTo(names_.columns()[0].value, copy->value);
    std::rotate(columns.begin(), copy, copy + 1);
    for (NamedColumn& column : columns) names_.add(std::move(column));
    return resolve_alone(equality, context_);
  }

  Plan take_run() {
    Plan product = balanced_product(run_);
    if (conditions_.empty()) return product;
    return Filter(conjunction(std::exchange(conditions_, {})), product);
  }

  Names names_;
  ColumnSet ids_;
  // The inner joins since the last other one. The planner chooses their order anyway.
  Plans run_;
  Exprs conditions_;
  Context& context_;
};

}  // namespace

bool ends_long_join_chain(const Plan& plan) {
  int length = 0;
  for (const auto* link = as_link(plan); link; link = as_link(link->left)) {
    if (++length == shortest_chain) return true;
  }
  return false;
}

Plan resolve_join_chain(const Plan& last, Context& context) {
  std::vector<const Plan*> links;
  const Plan* first = &last;
  for (; const auto* link = as_link(*first); first = &link->left) links.push_back(first);
  Chain chain(resolve(*first, context), context);
  for (const Plan* link : links | std::views::reverse) {
    try {
      chain.add(*link->as(UnresolvedJoin));
    } catch (Error& error) {
      error.locate(link->origin());
      throw;
    }
  }
  return chain.finish();
}

size_t key_position(const Names& side, const std::string& name, std::string_view which) {
  const auto found = side.candidates({}, name);
  if (!found.empty()) return found[0] - side.columns().data();
  std::vector<std::string> known;
  for (const NamedColumn& column : side.visible()) known.push_back(column.name);
  throw Error("UNRESOLVED_USING_COLUMN_FOR_JOIN",
              fmt::format("The {} side of the join has no column named `{}`.{}", which, name,
                          did_you_mean(name, known)));
}

}  // namespace graft::analyzer
