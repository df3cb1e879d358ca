#include "graft/tools/check/judge.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <memory>

#include "graft/algebra/algebra.h"
#include "graft/session/error_text.h"
#include "graft/tools/check/random.h"

namespace graft::check {
namespace {

constexpr size_t max_rows = 5000;
constexpr int row_orders = 8;

// No query should get these.
bool is_broken(const Answer& answer) {
  constexpr std::array classes{"INTERNAL_ERROR", "PLAN_VALIDATION_FAILED", "RULES_IN_A_CYCLE",
                               "MAX_ITERATIONS_REACHED"};
  return answer.error && std::ranges::any_of(classes, [&](const char* name) {
           return answer.error->error_class().starts_with(name);
         });
}

bool is_one_session(const Judge::Setup& setup) {
  return &setup.on.registry() == &setup.off.registry();
}

bool has_rule(const Session& session, const std::string& name) {
  for (const std::string& phase_name : session.registry().phase_names()) {
    const auto phase = session.registry().require_phase(phase_name);
    for (const Phase::Batch& batch : phase->batches) {
      for (const Phase::Step& step : batch.steps) {
        if (step.rule.name() == name) return true;
      }
    }
  }
  return false;
}

bool depends_on_order(const Term& query) {
  bool depends = false;
  each_term(query, [&](const Term& term) { depends = depends || term.trust == Trust::arbitrary; });
  return depends;
}

bool is_random_call(const Tree& tree) { return tree.is(Call) && !deterministic(Expr(tree)); }

// Gives each use of `rand()` a seed of its own, so that a check repeats. A copy of a call may
// share its node, which rules out a transform.
Tree seeded(const Tree& tree, Random& random) {
  if (!tree.may_contain(Call)) return tree;
  if (tree.is(Call)) {
    const Ref<CallKind> call(tree);
    if (call->arguments.empty() && call->function.name == "rand") {
      return call.with(Call.arguments = Exprs{Literal(static_cast<int64_t>(random.next()))});
    }
  }
  return tree.map_all_children([&](const Tree& child) { return seeded(child, random); });
}

struct Firings : Tracer {
  void fired(const Attempt& attempt, const Case& which, const Tree& /*before*/,
             const Tree& /*after*/) override {
    if (attempt.step.rule.name() != rule) return;
    ++count;
    cases[which.source().line] = &which;
  }

  std::string rule;
  size_t count = 0;
  std::map<int, const Case*> cases;
};

}  // namespace

// A planned query, or the error that planning it gave.
class Judge::Run {
 public:
  Run(Session& session, const std::string& query, const std::string& rule) {
    firings_->rule = rule;
    try {
      plans_ = session.query(query, firings_.get());
      plan_ = plans_->physical();
    } catch (...) {
      error_ = current_error();
    }
  }

  const Firings& firings() const { return *firings_; }
  bool is_planned() const { return !error_; }
  bool has(bool (*test)(const Tree&)) const {
    return plan_ &&
           !walk(plan_, [&](const Tree& node) { return test(node) ? Next::stop : Next::descend; });
  }

  Answer answer(uint64_t seed = 0) const {
    if (!plans_ || error_) return {.error = error_};
    try {
      Random random(seed);
      const Result result =
          QueryPlans(plans_->job(), Stage::physical, seeded(plan_, random)).collect();
      if (result.row_count() > max_rows) throw Error("TOO_MANY_ROWS", "Too many rows to compare.");
      Answer answer{.rows = result.rows()};
      for (const Field& field : result.schema) answer.types.push_back(field.type);
      return answer;
    } catch (...) {
      return {.error = current_error()};
    }
  }

 private:
  std::unique_ptr<Firings> firings_ = std::make_unique<Firings>();
  std::optional<QueryPlans> plans_;
  Tree plan_;
  std::optional<Error> error_;
};

std::string Judge::excluded(std::vector<std::string> rules_off, bool with_rule) const {
  std::ranges::copy(setup_.always_off, std::back_inserter(rules_off));
  std::erase(rules_off, setup_.rule);
  if (!with_rule && is_one_session(setup_)) rules_off.push_back(setup_.rule);
  if (!with_rule && !is_one_session(setup_)) {
    std::erase_if(rules_off, [&](const std::string& name) { return !has_rule(setup_.off, name); });
  }
  return absl::StrJoin(rules_off, ",");
}

void Judge::load(const SqlText& sql) {
  if (sql.setup == loaded_) return;
  loaded_.clear();
  const auto create_in = [&](Session& session, bool with_rule) {
    // An INSERT is a query too, and no rule under suspicion may touch it.
    session.set("spark.sql.optimizer.excludedRules", excluded(setup_.optional_rules, with_rule));
    for (const std::string& statement : sql.setup) session.sql(statement);
  };
  create_in(setup_.off, false);
  if (!is_one_session(setup_)) create_in(setup_.on, true);
  loaded_ = sql.setup;
}

Judge::Run Judge::start(const SqlText& sql, const std::vector<std::string>& rules_off,
                        bool with_rule) {
  load(sql);
  Session& session = with_rule ? setup_.on : setup_.off;
  session.set("spark.sql.optimizer.excludedRules", excluded(rules_off, with_rule));
  return {session, sql.query, setup_.rule};
}

Verdict Judge::examine(const Trial& trial) {
  const SqlText sql = to_sql(trial);
  const Run on = start(sql, trial.rules_off, true);
  if (on.is_planned() && on.firings().count == 0 && !setup_.fires_while_running) return {};
  Difference seen{.fault = Fault::answer, .on = on.answer()};
  Verdict verdict{.cases = on.firings().cases, .firings = on.firings().count};
  // A rule that throws has not fired.
  if (verdict.firings == 0 && !seen.on.error) return verdict;

  const Run off = start(sql, trial.rules_off, false);
  seen.off = off.answer();
  const auto found = [&](Fault fault) {
    seen.fault = fault;
    verdict.difference = seen;
    return verdict;
  };
  if (is_broken(seen.on) && off.is_planned() && !is_broken(seen.off)) {
    return found(Fault::broken_plan);
  }
  if (seen.off.error) return verdict;
  verdict.compared = verdict.firings > 0;

  if (seen.on.error && !(on.is_planned() && off.has(is_random_call))) {
    return on.is_planned() && error_is_excused(trial, on) ? verdict : found(Fault::error);
  }
  if (on.has(is_random_call) || off.has(is_random_call)) {
    if (depends_on_order(trial.query)) return verdict;
    bool fails = false;
    const auto with_rule = [&](uint64_t seed) {
      Answer answer = on.answer(seed);
      fails = fails || answer.error;
      return answer;
    };
    seen.bias =
        find_bias([&](uint64_t seed) { return off.answer(seed); }, with_rule, sql.expectation);
    return !seen.bias || (fails && error_is_excused(trial, on)) ? verdict : found(Fault::odds);
  }
  const bool agrees = same_rows(seen.off, seen.on, sql.expectation);
  return agrees || answer_is_excused(trial, seen) ? verdict : found(Fault::answer);
}

// An error is not the rule's if the query holds it anyway, and the other plan happened to skip it:
// through a rule that removes errors, or a join or a limit that stops early.
bool Judge::error_is_excused(const Trial& trial, const Run& failed) {
  // As in Spark, a join may compute its keys for every row.
  const auto has_risky_key = [](const Tree& node) {
    return node.is(HashJoinExec) &&
           std::ranges::any_of(Ref<HashJoinExecKind>(node)->keys, can_fail);
  };
  bool excused = failed.has(has_risky_key) || depends_on_order(trial.query);
  each_term(trial.query, [&](const Term& term) {
    if (excused || !term.is_relation()) return;
    const Run part = start(to_sql({term, trial.tables}), setup_.optional_rules, false);
    const int draws = part.has(is_random_call) ? 50 : 1;
    for (int seed = 0; seed < draws && !excused; ++seed) {
      excused = part.is_planned() && part.answer(seed).error;
    }
  });
  return excused;
}

// Another answer is not the rule's fault if it is the unoptimized one, or if the answer depends on
// the order of the rows, as that of `first()` does.
bool Judge::answer_is_excused(const Trial& trial, const Difference& difference) {
  const SqlText sql = to_sql(trial);
  const Answer plain = start(sql, setup_.optional_rules, false).answer();
  if (!plain.error && same_rows(plain, difference.on, sql.expectation)) return true;

  // The order of a union's inputs is open too, and no order of the tables' rows shows it.
  bool is_arbitrary = false;
  bool has_union = false;
  each_term(trial.query, [&](const Term& term) {
    is_arbitrary |= term.trust == Trust::arbitrary;
    has_union |= term.role == Role::set_operation || term.role == Role::common_table;
  });
  if (is_arbitrary && has_union) return true;

  Trial shuffled = trial;
  Random random(0);
  for (int order = 0; order < row_orders; ++order) {
    for (Table& table : shuffled.tables) {
      std::ranges::reverse(table.rows);
      for (size_t i = 1; order % 2 == 1 && i < table.rows.size(); ++i) {
        std::swap(table.rows[i], table.rows[random.below(i + 1)]);
      }
    }
    const Answer other = start(to_sql(shuffled), trial.rules_off, false).answer();
    if (!other.error && !same_rows(other, difference.off, sql.expectation)) return true;
  }
  return false;
}

}  // namespace graft::check
