#include "graft/analyzer/resolution/grouping.h"

#include <absl/container/flat_hash_map.h>

#include "graft/algebra/data/stack_room.h"
#include "graft/analyzer/checks/messages.h"

namespace graft::analyzer {
namespace {

constexpr size_t max_sets = 4096;

using KeySet = std::vector<size_t>;  // positions among the keys
using KeySets = std::vector<KeySet>;

void check_count(size_t sets) {
  if (sets <= max_sets) return;
  throw Error("GROUPING_SIZE_LIMIT_EXCEEDED",
              fmt::format("GROUP BY cannot have more than {} grouping sets.", max_sets));
}

// Each set of `a` together with each set of `b`.
KeySets product(KeySets a, const KeySets& b) {
  check_count(a.size() * b.size());
  KeySets sets;
  if (b.empty()) return sets;
  for (KeySet& first : a) {
    const size_t start = sets.size();
    sets.insert(sets.end(), b.size() - 1, first);
    sets.push_back(std::move(first));
    for (size_t i = 0; i < b.size(); ++i) {
      sets[start + i].insert(sets[start + i].end(), b[i].begin(), b[i].end());
    }
  }
  return sets;
}

class SetExpander {
 public:
  explicit SetExpander(absl::FunctionRef<Expr(const Expr&)> resolve_key)
      : resolve_key_(resolve_key) {}

  Exprs take_keys() { return std::move(keys_); }

  KeySets sets_of(const Exprs& elements) {
    KeySets sets{{}};
    for (const Expr& element : elements) sets = product(std::move(sets), sets_of(element));
    return sets;
  }

 private:
  KeySets sets_of(const Expr& element) {
    if (const auto* tuple = element.as(Tuple)) return sets_of(tuple->values);
    if (const auto* chosen = element.as(ChosenSets)) return chosen_sets(*chosen);
    if (const auto* rollup = element.as(Rollup)) return rollup_sets(rollup->elements);
    if (const auto* cube = element.as(Cube)) return cube_sets(cube->elements);
    if (const auto* listed = element.as(GroupingSets)) return listed_sets(listed->elements);
    const auto [key, is_new] = positions_.try_emplace(resolve_key_(element), keys_.size());
    if (is_new) keys_.push_back(key->first);
    return {{key->second}};
  }

  KeySets listed_sets(const Exprs& elements) {
    KeySets sets;
    for (const Expr& element : elements) {
      std::ranges::move(with_stack_room([&] { return sets_of(element); }),
                        std::back_inserter(sets));
      check_count(sets.size());
    }
    return sets;
  }

  KeySets rollup_sets(const Exprs& elements) {
    KeySets sets{{}};
    KeySets prefix{{}};
    for (const Expr& element : elements) {
      prefix = product(std::move(prefix), sets_of(element));
      sets.insert(sets.begin(), prefix.begin(), prefix.end());
      check_count(sets.size());
    }
    return sets;
  }

  KeySets cube_sets(const Exprs& elements) {
    KeySets sets{{}};
    for (const Expr& element : elements) {
      KeySets with_or_without = sets_of(element);
      with_or_without.emplace_back();
      sets = product(std::move(sets), with_or_without);
    }
    return sets;
  }

  KeySets chosen_sets(const ChosenSetsNode& chosen) {
    sets_of(chosen.keys);
    const size_t listed = keys_.size();
    KeySets sets = sets_of(chosen.sets);
    if (keys_.size() == listed) return sets;
    throw Error("MISSING_AGGREGATION",
                fmt::format("{} is in a grouping set, but not in GROUP BY.", quoted(keys_[listed])),
                keys_[listed].origin());
  }

  absl::FunctionRef<Expr(const Expr&)> resolve_key_;
  Exprs keys_;
  absl::flat_hash_map<Expr, size_t> positions_;
};

}  // namespace

bool has_grouping_sets(const Exprs& clause) {
  return std::ranges::any_of(clause, [](const Expr& element) {
    return element.is(MultiGrouping) || element.is(ChosenSets);
  });
}

Grouping resolve_grouping(const Exprs& clause, absl::FunctionRef<Expr(const Expr&)> resolve_key) {
  SetExpander expander(resolve_key);
  const KeySets sets = expander.sets_of(clause);
  Grouping grouping{.keys = expander.take_keys()};
  if (!has_grouping_sets(clause)) return grouping;
  for (const KeySet& set : sets) {
    auto& has_key = grouping.sets.emplace_back(grouping.keys.size());
    for (const size_t key : set) has_key[key] = true;
  }
  return grouping;
}

}  // namespace graft::analyzer
