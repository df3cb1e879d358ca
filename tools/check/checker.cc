#include "graft/tools/check/checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "graft/tools/check/generator.h"
#include "graft/tools/check/script.h"
#include "graft/tools/check/shrinker.h"

namespace graft::check {
namespace {

constexpr size_t default_queries = 5000;
constexpr size_t default_compiled_queries = 300;  // each takes some 10 ms
constexpr size_t kept_per_case = 32;
constexpr size_t max_kept_terms = 60;
constexpr size_t memory_limit = size_t{1} << 30;

using Names = std::vector<std::string>;

struct KnownRule {
  Rule rule;
  std::string module;
  std::string phase;
  bool from_plugin;

  const std::string& name() const { return rule.name(); }
  bool is_optional() const { return !rule.options().mandatory; }
};

// On one thread, so that answers repeat.
Session open_session(const CheckOptions& options, std::string_view without_module = {}) {
  Session session({.threads = 1, .memory_limit = memory_limit});
  for (const Module& plugin : options.plugins) {
    if (plugin.name() != without_module) session.add(plugin);
  }
  if (options.prepare) options.prepare(session);
  return session;
}

std::vector<KnownRule> rules_in(const Session& session, const CheckOptions& options) {
  std::vector<KnownRule> rules;
  for (const std::string& name : session.registry().phase_names()) {
    const auto phase = session.registry().require_phase(name);
    for (const Phase::Batch& batch : phase->batches) {
      for (const auto& [rule, module] : batch.steps) {
        if (std::ranges::count(rules, rule.name(), &KnownRule::name) > 0) continue;
        const bool from_plugin = std::ranges::count(options.plugins, module, &Module::name) > 0;
        rules.push_back({rule, module, name, from_plugin});
      }
    }
  }
  return rules;
}

std::vector<KnownRule> targets_among(const std::vector<KnownRule>& rules,
                                     const CheckOptions& options) {
  std::vector<KnownRule> targets;
  for (const std::string& name : options.rules) {
    // A plugin's rule with a built-in one's name has the module's before it.
    auto found = std::ranges::find_if(rules, [&](const KnownRule& one) {
      return one.from_plugin && one.name() == one.module + "." + name;
    });
    if (found == rules.end()) found = std::ranges::find(rules, name, &KnownRule::name);
    if (found == rules.end()) {
      throw Error("RULE_NOT_FOUND", fmt::format("No rule is named {}. See `graft rules`.", name));
    }
    if (!found->is_optional() && !found->from_plugin) {
      throw Error("RULE_IS_MANDATORY",
                  fmt::format("Queries do not run without {}, so there is nothing to compare its "
                              "answers with.",
                              name));
    }
    targets.push_back(*found);
  }
  if (!targets.empty()) return targets;
  std::ranges::copy_if(rules, std::back_inserter(targets), [&](const KnownRule& one) {
    return options.plugins.empty() ? one.is_optional() : one.from_plugin;
  });
  if (targets.empty()) throw Error("RULE_NOT_FOUND", "The plugins have no rules to check.");
  return targets;
}

// The search for one rule.
class Search {
 public:
  // The `faulty` rules stay off.
  Search(const KnownRule& target, const std::vector<KnownRule>& rules, const Names& faulty,
         const CheckOptions& options)
      : target_(target), session_(open_session(options)), random_(options.seed) {
    const bool compiles = target.phase == phases::codegen;
    budget_ = options.queries.value_or(compiles ? default_compiled_queries : default_queries);
    steering_ = Steering::of(target.rule, session_);
    for (const KnownRule& other : rules) {
      if (!other.is_optional() || other.name() == target.name()) continue;
      // A plugin's analyzer rules and strategies may be what its other rules rest on.
      const bool rewrites = other.phase == phases::optimization;
      if (other.from_plugin ? rewrites : rewrites || other.phase == phases::planning) {
        others_.push_back(other.name());
      }
      if (other.from_plugin) siblings_.push_back(other.name());
    }
    if (compiles) session_.set("graft.codegen", "always");
    // No strategy that goes by cost would pay on tables as small as these.
    if (target.phase == phases::planning) session_.set("graft.planner.prefer", target.name());
    Names always_off = session_.settings()->excluded_rules();
    std::ranges::copy(faulty, std::back_inserter(always_off));
    settings_ = session_.settings();
    judge_.emplace(
        Judge::Setup{.rule = target.name(),
                     .fires_while_running = compiles || target.phase == phases::execution,
                     .on = session_,
                     .off = target.is_optional() ? session_ : open_session(options, target.module),
                     .always_off = always_off,
                     .optional_rules = others_});
  }

  RuleReport run() {
    RuleReport report{.rule = target_.name()};
    while (report.queries < budget_ && !report.finding) {
      ++report.queries;
      const Trial trial = next_trial();
      const Verdict verdict = judge_->examine(trial);
      report.firings += verdict.firings;
      report.fired_in += verdict.firings > 0 ? 1 : 0;
      report.compared += verdict.compared ? 1 : 0;
      keep(trial, verdict);
      if (verdict.difference) report.finding = finding(trial, verdict.difference->fault);
    }
    for (const auto& one : target_.rule.cases()) {
      if (!kept_.contains(one->source().line)) report.idle_cases.push_back(place_of(*one));
    }
    return report;
  }

  // Whether the finding goes when the plugins' other rules are off, so that it may be theirs.
  bool needs_siblings() const { return needs_siblings_; }

 private:
  // Half of the trials build on one that made a case fire, and each case gets the same share.
  Trial next_trial() {
    if (!kept_.empty() && random_.percent(50)) {
      const auto& trials = std::next(kept_.begin(), random_.below(kept_.size()))->second;
      if (!trials.empty()) {
        Trial trial = mutate(random_.pick(trials), steering_, random_);
        if (random_.percent(15)) trial.rules_off = some_rules();
        return trial;
      }
    }
    Trial trial = generate(steering_, random_);
    trial.rules_off = some_rules();
    return trial;
  }

  // Other rules may take what this one would match, or be needed to bring it about.
  Names some_rules() {
    const size_t percent = random_.pick(std::array{0, 0, 15, 40, 70, 100});
    Names off;
    std::ranges::copy_if(others_, std::back_inserter(off),
                         [&](const std::string&) { return random_.percent(percent); });
    return off;
  }

  void keep(const Trial& trial, const Verdict& verdict) {
    size_t terms = 0;
    each_term(trial.query, [&](const Term&) { ++terms; });
    for (const auto& [line, which] : verdict.cases) {
      std::vector<Trial>& trials = kept_[line];
      if (terms > max_kept_terms || !verdict.compared) continue;
      if (trials.size() < kept_per_case) {
        trials.push_back(trial);
      } else {
        trials[random_.below(kept_per_case)] = trial;
      }
    }
  }

  Finding finding(const Trial& found, Fault fault) {
    const auto fails = [&](const Trial& trial) {
      const auto difference = judge_->examine(trial).difference;
      // A difference that needs no rand() is the simpler one.
      return difference && (difference->fault == fault ||
                            (fault == Fault::odds && difference->fault == Fault::answer));
    };
    Trial alone = found;
    std::ranges::copy(siblings_, std::back_inserter(alone.rules_off));
    needs_siblings_ = !siblings_.empty() && !fails(alone);

    // What goes wrong under the default settings matters most.
    Trial plain = found;
    plain.rules_off.clear();
    Trial small = shrink(fails(plain) ? plain : found, fails);
    Verdict verdict = judge_->examine(small);
    // A rule or function with state of its own may not fail twice.
    if (!verdict.difference) verdict.difference = {fault};
    return {verdict.difference->fault,
            script_for({.rule = target_.name(),
                        .is_mandatory = !target_.is_optional(),
                        .settings = *settings_,
                        .excluded_with = judge_->excluded(small.rules_off, true),
                        .excluded_without = judge_->excluded(small.rules_off, false)},
                       to_sql(small), verdict)};
  }

  const KnownRule& target_;
  Session session_;
  Random random_;
  size_t budget_;
  Steering steering_;
  Names others_;
  Names siblings_;
  std::shared_ptr<const Settings> settings_;
  std::optional<Judge> judge_;
  std::map<int, std::vector<Trial>> kept_;  // by the line of the case that fired
  bool needs_siblings_ = false;
};

}  // namespace

std::vector<RuleReport> check_rules(const CheckOptions& options) {
  const std::vector<KnownRule> rules = rules_in(open_session(options), options);
  const std::vector<KnownRule> targets = targets_among(rules, options);

  std::vector<RuleReport> reports;
  std::vector<size_t> doubtful;
  Names faulty;
  for (const KnownRule& target : targets) {
    Search search(target, rules, faulty, options);
    const RuleReport& report = reports.emplace_back(search.run());
    if (search.needs_siblings()) {
      doubtful.push_back(reports.size() - 1);
    } else if (report.finding && target.is_optional()) {
      faulty.push_back(target.name());
    }
  }
  // A sound rule that only paves the way for a faulty one is cleared once that is off.
  for (const size_t i : doubtful) {
    if (!faulty.empty()) reports[i] = Search(targets[i], rules, faulty, options).run();
  }
  return reports;
}

}  // namespace graft::check
