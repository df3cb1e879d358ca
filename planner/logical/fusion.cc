#include "graft/planner/logical/fusion.h"

#include <algorithm>

#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/equivalence.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

using Fused = std::optional<Fusion>;
using Member = Fusion::Member;

bool has(const Exprs& list, const Expr& element) { return std::ranges::count(list, element) > 0; }

bool rows_differ(const Fusion& fusion) {
  return std::ranges::any_of(fusion.members, [](auto& one) { return !one.conditions.empty(); });
}

// The values that some members compute, each once.
class Definitions {
 public:
  explicit Definitions(Context& context) : context_(context) {}

  // Gives the column that holds `value`, which is what `named` has become for that member.
  void add(Member& member, const Expr& named, const Expr& value) {
    const auto [entry, is_new] = known_.try_emplace(value, columns_.size());
    if (is_new) {
      columns_.push_back(
          value.is(Attribute) ? value : new_alias(value, to_attribute(named)->name, context_));
      users_.emplace_back();
    }
    std::vector<const Member*>& users = users_[entry->second];
    if (users.empty() || users.back() != &member) users.push_back(&member);
    member.columns[id_of(named)] = to_attribute(columns_[entry->second]);
  }

  // Whether what can fail was computed for all the rows of `fusion` before.
  bool adds_no_error(const Fusion& fusion) const {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const auto has_all_rows = [](const Member* user) { return user->conditions.empty(); };
      if (can_fail(columns_[i]) && users_[i].size() < fusion.members.size() &&
          std::ranges::none_of(users_[i], has_all_rows)) {
        return false;
      }
    }
    return true;
  }

  const Exprs& columns() const { return columns_; }

 private:
  Context& context_;
  absl::flat_hash_map<Expr, size_t> known_;
  Exprs columns_;
  std::vector<std::vector<const Member*>> users_;
};

// `aggregate` over only the rows that meet `conditions`.
Expr masked(const Expr& aggregate, const Exprs& conditions) {
  if (conditions.empty()) return aggregate;
  return aggregate.transform(GRAFT_CASES {
    GRAFT_CASE((call), call = AggregateCall.where()) {
      const Expr mask = conjunction(conditions);
      if (!call->filter) return call.with(AggregateCall.filter = mask);
      // AND goes on after a NULL.
      const Expr guard = can_fail(call->filter) ? EqualNullSafe(mask, Literal(true)) : mask;
      return call.with(AggregateCall.filter = Expr(And(guard, call->filter)));
    };
  });
}

class Fuser {
 public:
  Fuser(Filters filters, Context& context) : filters_(filters), context_(context) {}

  Fused fuse(const Plans& plans) {
    const auto some_are = [&](auto kind) {
      return std::ranges::any_of(plans, [&](const Plan& plan) { return plan.is(kind); });
    };
    if (some_are(Project)) return fuse_projects(plans);
    if (some_are(Filter)) return fuse_filters(plans);
    const Plan& first = plans[0];
    const auto is_alike = [&](const Plan& plan) { return &plan.kind() == &first.kind(); };
    if (!std::ranges::all_of(plans, is_alike)) return {};
    if (first.is(Scan)) return fuse_scans(plans);
    if (first.is(Join)) return fuse_joins(plans);
    if (first.is(Aggregate)) return fuse_aggregates(plans);
    return fuse_equals(plans);
  }

 private:
  // Fuses a child of each plan of that kind. A plan of another kind stands for itself.
  Fused fuse_below(const Plans& plans, auto kind, size_t child = 0) {
    Plans below;
    for (const Plan& plan : plans) below.push_back(plan.is(kind) ? plan.children()[child] : plan);
    return fuse(below);
  }

  static Fused fuse_equals(const Plans& plans) {
    const Plan& first = plans[0];
    Fusion fusion{first, {Member()}};
    for (const Plan& plan : std::span(plans).subspan(1)) {
      const bool same = first.is(Shared) ? first.as(Shared)->id == plan.as(Shared)->id
                                         : is_self_contained(plan) && same_result(first, plan);
      if (!same) return {};
      fusion.members.push_back({by_position(output_of(plan), columns_of(first)), {}});
    }
    return fusion;
  }

  static Fused fuse_scans(const Plans& plans) {
    ScanNode all = *plans[0].as(Scan);
    Fusion fusion;
    for (const Plan& plan : plans) {
      const auto& [table, ordinals, output] = *plan.as(Scan);
      if (table.relation != all.relation.relation) return {};
      Member& member = fusion.members.emplace_back();
      for (size_t i = 0; i < ordinals.size(); ++i) {
        const size_t at = std::ranges::find(all.ordinals, ordinals[i]) - all.ordinals.begin();
        if (at == all.ordinals.size()) {
          all.ordinals.push_back(ordinals[i]);
          all.output.push_back(output[i]);
        }
        if (all.output[at]->type != output[i]->type) return {};
        member.columns.emplace(output[i]->id, all.output[at]);
      }
    }
    fusion.plan = Scan(all.relation, all.ordinals, all.output);
    return fusion;
  }

  Fused fuse_projects(const Plans& plans) {
    Fused fusion = fuse_below(plans, Project);
    if (!fusion) return {};
    Definitions computed(context_);
    for (size_t i = 0; i < plans.size(); ++i) {
      Member& member = fusion->members[i];
      if (!plans[i].is(Project)) continue;
      for (const Expr& column : plans[i].as(Project)->columns) {
        if (!column.is(Alias)) continue;
        computed.add(member, column, substitute(without_alias(column), member.columns));
      }
    }
    if (!computed.adds_no_error(*fusion)) return {};
    const auto is_new = [](const Expr& column) { return column.is(Alias); };
    fusion->plan = extended(fusion->plan, only(computed.columns(), is_new));
    return fusion;
  }

  Fused fuse_filters(const Plans& plans) {
    Fused fusion = fuse_below(plans, Filter);
    if (!fusion) return {};
    std::vector<Exprs> tests(plans.size());
    for (size_t i = 0; i < plans.size(); ++i) {
      if (const auto* filter = plans[i].as(Filter)) {
        tests[i] = conjuncts(substitute(filter->condition, fusion->members[i].columns));
      }
    }
    const Exprs& first = tests[0];
    if (std::ranges::count(tests, first) == std::ssize(tests)) {
      fusion->plan = filtered(fusion->plan, first);
      return fusion;
    }
    if (!std::ranges::all_of(tests, all_harmless)) return {};

    Exprs common = only(first, [&](const Expr& test) {
      return std::ranges::all_of(tests, [&](const Exprs& list) { return has(list, test); });
    });
    Exprs wanted;
    for (size_t i = 0; i < plans.size(); ++i) {
      Exprs& own = fusion->members[i].conditions;
      own = concatenated(own, only(tests[i], [&](const Expr& test) { return !has(common, test); }));
      if (!own.empty()) wanted.push_back(conjunction(own));
    }
    if (filters_ == Filters::same && !wanted.empty()) return {};
    if (wanted.size() == plans.size()) common.push_back(disjunction(without_repeats(wanted)));
    fusion->plan = filtered(fusion->plan, common);
    return fusion;
  }

  // If the rows of both sides differed, the join would pair those of one member with another's.
  Fused fuse_joins(const Plans& plans) {
    Fused left = fuse_below(plans, Join, 0);
    const Fused right = left ? fuse_below(plans, Join, 1) : std::nullopt;
    if (!right) return {};
    const JoinType type = plans[0].as(Join)->type;
    const bool pads_left = type == JoinType::right || type == JoinType::full;
    if (rows_differ(*right) ? type != JoinType::inner || rows_differ(*left)
                            : pads_left && rows_differ(*left)) {
      return {};
    }
    Exprs conditions;
    for (size_t i = 0; i < plans.size(); ++i) {
      Member& member = left->members[i];
      member.columns.insert(right->members[i].columns.begin(), right->members[i].columns.end());
      member.conditions = concatenated(member.conditions, right->members[i].conditions);
      const JoinNode& join = *plans[i].as(Join);
      conditions.push_back(substitute(join.condition, member.columns));
      if (join.type != type || !same(conditions.front(), conditions.back())) return {};
    }
    left->plan = Join(type, left->plan, right->plan, conditions.front());
    return left;
  }

  static bool same(const Expr& a, const Expr& b) { return a == b || same_value(a, b); }

  // With no keys, a member's conditions become the FILTERs of its calls. With keys they must pick
  // whole groups, and then they stay.
  Fused fuse_aggregates(const Plans& plans) {
    Fused fusion = fuse_below(plans, Aggregate);
    if (!fusion) return {};
    Definitions keys(context_);
    Definitions aggregates(context_);
    for (size_t i = 0; i < plans.size(); ++i) {
      const AggregateNode& groups = *plans[i].as(Aggregate);
      Member& member = fusion->members[i];
      const Substitution below = std::exchange(member.columns, {});
      const Exprs mask = groups.keys.empty() ? std::exchange(member.conditions, {}) : Exprs();
      const size_t keys_before = keys.columns().size();
      ColumnSet own_keys;
      ColumnSet exact_keys;
      for (const Expr& key : groups.keys) {
        keys.add(member, key, substitute(without_alias(key), below));
        const ColumnId id = id_of(member.columns.at(id_of(key)));
        own_keys.insert(id);
        // A group shows one of its equal keys, and a filter could tell 0.0 from -0.0.
        if (!type_of(key).is_floating() && !type_of(key).is_nested()) exact_keys.insert(id);
      }
      if (i > 0 && (own_keys.size() != keys_before || keys.columns().size() != keys_before)) {
        return {};
      }
      if (!exact_keys.includes(references(member.conditions))) return {};
      for (const Expr& one : groups.aggregates) {
        aggregates.add(member, one, masked(substitute(without_alias(one), below), mask));
      }
    }
    if (!aggregates.adds_no_error(*fusion)) return {};
    fusion->plan = Aggregate(keys.columns(), aggregates.columns(), fusion->plan);
    return fusion;
  }

  Filters filters_;
  Context& context_;
};

}  // namespace

std::optional<Fusion> fuse(const Plans& plans, Filters filters, Context& context) {
  return Fuser(filters, context).fuse(plans);
}

}  // namespace graft::optimizer
