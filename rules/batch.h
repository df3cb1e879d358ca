#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graft/rules/rule.h"
#include "graft/trees/field.h"

namespace graft {

// How a batch runs. The executor passes over an `on_demand` batch: its rules are GRAFT_RULE_TOs,
// which whoever needs their values asks node by node (Phase::first, Phase::all).
GRAFT_ENUM(Strategy, once, fixed_point, on_demand);

// Rules that run in order, under one name.
struct RuleBatch {
  std::string name;
  Strategy strategy = Strategy::once;
  std::vector<Rule> rules{};
  // Takes the rules that plugins add without a placement. One batch in a registry may say so.
  bool is_default = false;
};

// Where a rule or batch goes, by the names of rules and batches: `after("FoldConstants")`, or
// `Placement{.after = "A", .before = "B"}`. It lands as close to the first one named as it can.
//
// A rule next to a rule joins each batch that holds that rule. A rule next to a batch runs once, on
// its own. A batch next to a rule goes next to the first batch that holds that rule.
struct Placement {
  std::string after{};
  std::string before{};
  std::string inside{};  // a batch, which the rule joins at the end
};
inline Placement after(std::string name) { return {.after = std::move(name)}; }
inline Placement before(std::string name) { return {.before = std::move(name)}; }
inline Placement inside(std::string batch) { return {.inside = std::move(batch)}; }

// What a phase promises about its result, given its input. Returns what is wrong, if anything.
// Under RunOptions::check_every_rule it also sees the input and each tree on the way as `result`,
// and a rule is at fault if the contract held before it and not after.
using Contract = std::function<std::optional<std::string>(const Tree& input, const Tree& result)>;

}  // namespace graft
