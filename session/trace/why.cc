#include "graft/session/trace/why.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>

#include <exception>
#include <set>
#include <tuple>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/trees/wording.h"

namespace graft {
namespace {

using enum Miss::Cause;

constexpr size_t most_misses = 5;

void add_root_kinds(const PatternInfo& part, std::set<std::string>& names) {
  if (part.form == PatternInfo::Form::capture || part.form == PatternInfo::Form::either) {
    for (const PatternInfo& inner : part.parts) add_root_kinds(inner, names);
  } else {
    names.insert(part.kind ? std::string(part.kind->name) : '`' + to_string(part) + '`');
  }
}

std::string who(const Attempt& attempt) {
  return fmt::format("{} (in {} / {})", attempt.step.rule.name(), attempt.phase.name,
                     attempt.batch.name);
}

// Keeps the nearest few, each once.
void rank(std::vector<Miss>& misses, Miss miss) {
  const auto is_repeat = [&](const Miss& known) {
    return known.node == miss.node && known.pattern == miss.pattern && known.reason == miss.reason;
  };
  if (std::ranges::any_of(misses, is_repeat)) return;
  const auto is_further = [&](const Miss& known) {
    return std::tie(known.cause, known.parts_matched) < std::tie(miss.cause, miss.parts_matched);
  };
  const auto place = std::ranges::find_if(misses, is_further);
  misses.insert(place, std::move(miss));
  if (misses.size() > most_misses) misses.pop_back();
}

}  // namespace

class Why::Watch {
 public:
  Watch(const Phase& phase, const Phase::Batch& batch, const Phase::Step& step)
      : rule_(step.rule),
        on_demand_(batch.strategy == Strategy::on_demand),
        batch_(batch.name),
        verdict_{step.rule.name(), step.module, phase.name, {}} {
    for (const auto& one : rule_.cases()) root_types_.push_back(one->pattern().type);
  }

  void began(const Attempt& attempt) {
    const auto* options = attempt.context.find<const RunOptions>();
    excluded_ = options && !rule_.options().mandatory &&
                std::ranges::count(options->excluded_rules, rule_.name()) > 0;
    if (attempt.phase.name != verdict_.phase) return;
    phase_ran_ = true;
    root_appeared_ |= rule_.may_match_within(attempt.tree);
    if (!is_own(attempt)) return;
    had_turn_ = true;
    for (Miss& miss : std::exchange(lost_, {})) rank(misses_, std::move(miss));
    gained_.clear();
  }

  void fired(const Attempt& attempt, const Case& which, const Tree& before, const Tree& after) {
    if (is_own(attempt)) {
      verdict_.hits.push_back(
          {attempt.batch.name, which.source(), headline(before), after ? headline(after) : ""});
    } else if (on_demand_ && is_open() && attempt.phase.name == verdict_.phase &&
               attempt.batch.strategy == Strategy::on_demand && !examined_.contains(before) &&
               // Every strategy is asked, whatever the others answer.
               !(attempt.phase.name == phases::planning && attempt.batch.name != batch_) &&
               attempt.step.rule.returns<Tree>() == rule_.returns<Tree>()) {
      if (const Case* own = admitting(before, attempt)) {
        answered_.push_back({before, blame(preempted, {own, before},
                                           who(attempt) + " answered for this node first, so the "
                                                          "rule was not asked.")});
      }
    }
  }

  void ended(const Attempt& attempt, const Tree& result) {
    if (!is_open()) return;
    if (!is_own(attempt)) {
      if (result && result.node() != attempt.tree.node()) compare(attempt, result);
    } else if (std::uncaught_exceptions() > 0) {
      failed_ = true;
    } else if (result) {
      examine_pass(attempt);
    } else {
      examine_node(attempt.tree, attempt.context, nullptr);
    }
  }

  Verdict verdict() const {
    Verdict verdict = verdict_;
    if (is_open()) {
      verdict.misses = misses_;
      for (const Miss& miss : gained_) rank(verdict.misses, miss);
      // A rule that is never asked has no turn to wait for.
      if (on_demand_ || !had_turn_) {
        for (const Miss& miss : lost_) rank(verdict.misses, miss);
      }
      for (const auto& [node, miss] : answered_) {
        if (!examined_.contains(node)) rank(verdict.misses, miss);
      }
    }
    verdict.summary = summary(verdict);
    return verdict;
  }

 private:
  struct Match {
    const Case* which;
    Tree node;
  };

  bool is_own(const Attempt& attempt) const {
    return attempt.step.rule.name() == rule_.name() && attempt.phase.name == verdict_.phase;
  }
  // Whether misses are still of interest.
  bool is_open() const { return verdict_.hits.empty() && !excluded_; }

  void each_candidate(const Tree& tree, Scope scope, auto visit) const {
    KindSet roots;
    for (const auto& one : rule_.cases()) roots = roots | one->roots();
    const auto step = [&](const Tree& node) {
      if (rule_.may_match_at(node)) visit(node);
      return Next::descend;
    };
    walk(tree, step, roots, scope);
  }

  bool starts_at(size_t index, const Tree& node) const {
    return rule_.cases()[index]->roots().intersects(node.kind().bits) &&
           root_types_[index]->accepts(node);
  }

  // `beyond` says why the rule's pass did not come to the node, if it did not.
  void examine_node(const Tree& node, Context& context, const char* beyond) {
    if (!beyond && !examined_.insert(node).second) return;
    for (size_t i = 0; i < rule_.cases().size(); ++i) {
      if (!starts_at(i, node)) continue;
      Miss miss = examine(*rule_.cases()[i], node, context);
      if (beyond && miss.cause != declined) continue;
      if (beyond) std::tie(miss.cause, miss.reason) = std::pair(out_of_reach, beyond);
      rank(misses_, std::move(miss));
    }
  }

  // The pass changed nothing, so the rule saw the nodes just as they are.
  void examine_pass(const Attempt& attempt) {
    const auto examine_all = [&](Scope scope, const char* beyond) {
      each_candidate(attempt.tree, scope, [&](const Tree& node) {
        if (!examined_.contains(node)) examine_node(node, attempt.context, beyond);
      });
    };
    if (rule_.options().order == Order::root_only) {
      examine_node(attempt.tree, attempt.context, nullptr);
      if (misses_.empty() || misses_[0].cause == Miss::Cause::pattern) {
        examine_all(Scope::enter_nested, "It matches, but the rule's order is root_only.");
      }
    } else {
      examine_all(rule_.options().scope, nullptr);
      examine_all(Scope::enter_nested,
                  "It matches, but inside a subquery, and the rule's scope is not enter_nested.");
    }
  }

  // The case that would fire here. An on-demand rule's body needs its asker, so is not run.
  const Case* admitting(const Tree& node, const Attempt& attempt) const {
    for (const auto& one : rule_.cases()) {
      Tree result;
      try {
        const bool runs_body = !on_demand_ && rule_.returns<Tree>();
        if (one->may_match_at(node) &&
            one->apply(node, attempt.context, runs_body ? &result : nullptr)) {
          return one.get();
        }
      } catch (const std::exception&) {
        continue;  // such as for want of a service that only the rule's own turn has
      }
    }
    return nullptr;
  }

  std::vector<Match> matches_in(const Tree& tree, const Attempt& attempt) const {
    std::vector<Match> matches;
    each_candidate(tree, rule_.options().scope, [&](const Tree& node) {
      if (examined_.contains(node)) return;
      if (const Case* which = admitting(node, attempt)) matches.push_back({which, node});
    });
    return matches;
  }

  // A rule that rebuilds a matching node leaves as many matches as it found.
  void compare(const Attempt& attempt, const Tree& result) {
    const bool same_phase = attempt.phase.name == verdict_.phase;
    const bool feeds_planning =
        attempt.phase.name == phases::optimization && verdict_.phase == phases::planning;
    if (same_phase ? on_demand_ : !feeds_planning) return;
    if (rule_.options().order == Order::root_only) return;
    const auto before = matches_in(attempt.tree, attempt);
    const auto after = matches_in(result, attempt);
    if (before.size() == after.size()) return;
    const bool lost = before.size() > after.size();
    absl::flat_hash_set<Tree> others;
    for (const Match& match : lost ? after : before) others.insert(match.node);
    for (const Match& match : lost ? before : after) {
      if (others.contains(match.node)) continue;
      if (lost) {
        rank(lost_,
             blame(preempted, match,
                   "It matched, but " + who(attempt) + " rewrote it before the rule's turn."));
      } else if (had_turn_) {
        rank(gained_,
             blame(too_late, match,
                   "It matches, but " + who(attempt) + " made it after the rule's last turn."));
      }
    }
  }

  static Miss blame(Miss::Cause cause, const Match& match, std::string reason) {
    return {cause,
            0,
            match.which->source(),
            to_string(match.which->pattern()),
            headline(match.node),
            std::move(reason)};
  }

  std::string summary(const Verdict& verdict) const {
    if (const size_t hits = verdict.hits.size()) {
      const bool offers = on_demand_ && verdict.phase == phases::planning && !rule_.returns<Tree>();
      return fmt::format("fired {} time{}.{}", hits, hits == 1 ? "" : "s",
                         offers ? " Of the candidates for a node, only the cheapest is used." : "");
    }
    if (excluded_) return "did not fire: spark.sql.optimizer.excludedRules excludes it.";
    if (!phase_ran_) return fmt::format("did not fire: its phase, {}, never ran.", verdict.phase);
    if (failed_) return "did not fire: the query failed during its turn.";
    if (!verdict.misses.empty()) return "did not fire.";
    if (!had_turn_ && !on_demand_) {
      return fmt::format("did not fire: the phase ended before its batch, {}.", batch_);
    }
    if (!had_turn_ && root_appeared_) {
      return fmt::format(
          "did not fire: its batch, {}, runs on demand, and it was never asked. Either no node of "
          "its kind needed an answer, or its result is not the type that the batch is asked for.",
          batch_);
    }
    std::set<std::string> kinds;
    for (const auto& one : rule_.cases()) add_root_kinds(one->pattern(), kinds);
    if (kinds.empty()) return "did not fire: it has no cases.";
    return fmt::format("did not fire: no {} node appeared in the plans that it saw.",
                       listed({kinds.begin(), kinds.end()}, "or"));
  }

  Rule rule_;
  bool on_demand_;
  std::string batch_;  // the first that holds it
  std::vector<const FieldType*> root_types_;
  Verdict verdict_;

  bool excluded_ = false;
  bool phase_ran_ = false;
  bool root_appeared_ = false;
  bool had_turn_ = false;
  bool failed_ = false;
  absl::flat_hash_set<Tree> examined_;  // the nodes at which it had its turn
  std::vector<Miss> misses_;
  // Matches that other rules destroyed and made since its last turn, and nodes that they answered
  // for.
  std::vector<Miss> lost_;
  std::vector<Miss> gained_;
  std::vector<std::pair<Tree, Miss>> answered_;
};

Why::Why(const Registry& registry, std::string_view rule, Tracer* next) : next_(next) {
  std::vector<std::string> names;
  for (const std::string& phase_name : registry.phase_names()) {
    const auto phase = registry.require_phase(phase_name);
    std::set<std::string> seen;
    for (const Phase::Batch& batch : phase->batches) {
      for (const Phase::Step& step : batch.steps) {
        const std::string& name = names.emplace_back(step.rule.name());
        const bool is_meant = name == rule || step.module + '.' + name == rule ||
                              name == fmt::format("{}.{}", step.module, rule);
        if (is_meant && seen.insert(name).second) {
          watches_.push_back(std::make_unique<Watch>(*phase, batch, step));
        }
      }
    }
  }
  if (watches_.empty()) {
    throw Error("RULE_NOT_FOUND", fmt::format("No loaded module has a rule named `{}`.{}",
                                              shortened(rule), did_you_mean(rule, names)));
  }
}

Why::~Why() = default;

std::vector<Verdict> Why::verdicts() const {
  std::vector<Verdict> verdicts;
  for (const auto& watch : watches_) verdicts.push_back(watch->verdict());
  return verdicts;
}

// A guard may run other rules, as estimate() does. Those attempts are not the query's.
void Why::tell(absl::FunctionRef<void(Watch&)> event) {
  probing_ = true;
  const absl::Cleanup done = [&] { probing_ = false; };
  for (const auto& watch : watches_) event(*watch);
}

void Why::began(const Attempt& attempt) {
  if (probing_) return;
  tell([&](Watch& watch) { watch.began(attempt); });
  if (next_) next_->began(attempt);
}

void Why::fired(const Attempt& attempt, const Case& which, const Tree& before, const Tree& after) {
  if (probing_) return;
  if (next_) next_->fired(attempt, which, before, after);
  tell([&](Watch& watch) { watch.fired(attempt, which, before, after); });
}

void Why::ended(const Attempt& attempt, const Tree& result) noexcept {
  if (probing_) return;
  if (next_) next_->ended(attempt, result);
  tell([&](Watch& watch) { watch.ended(attempt, result); });
}

std::string to_string(const Verdict& verdict) {
  std::string text = fmt::format("{} (module {}, phase {}) {}\n", verdict.rule, verdict.module,
                                 verdict.phase, verdict.summary);
  size_t number = 0;
  for (const auto& [batch, source, before, after] : verdict.hits) {
    text += fmt::format("\n{}. In {} ({}:{})\n   at    {}\n", ++number, batch, source.file,
                        source.line, before);
    if (!after.empty()) text += fmt::format("   gave  {}\n", after);
  }
  if (!verdict.misses.empty()) text += "The nearest misses:\n";
  for (const Miss& miss : verdict.misses) {
    text += fmt::format("\n{}. At {}\n   Case {} ({}:{})\n   {}\n", ++number, miss.node,
                        miss.pattern, miss.source.file, miss.source.line,
                        absl::StrReplaceAll(miss.reason, {{"\n", "\n   "}}));
  }
  return text;
}

}  // namespace graft
