#pragma once

// Runs a trial with a rule on and off, and decides whether the rule is at fault.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graft/session/session.h"
#include "graft/tools/check/sql_text.h"

namespace graft::check {

GRAFT_ENUM(Fault, answer, odds, error, broken_plan);

struct Difference {
  Fault fault;
  Answer off{};
  Answer on{};
  std::optional<Bias> bias{};  // for `odds`
};

struct Verdict {
  std::map<int, const Case*> cases{};  // that fired, by line
  size_t firings = 0;
  bool compared = false;
  std::optional<Difference> difference{};
};

class Judge {
 public:
  struct Setup {
    std::string rule;
    bool fires_while_running;
    Session on;
    Session off;  // the same session, unless the rule is mandatory
    std::vector<std::string> always_off;
    std::vector<std::string> optional_rules;  // without which the plan is closest to the query
  };
  explicit Judge(Setup setup) : setup_(std::move(setup)) {}

  Verdict examine(const Trial& trial);
  // The value of spark.sql.optimizer.excludedRules.
  std::string excluded(std::vector<std::string> rules_off, bool with_rule) const;

 private:
  class Run;

  void load(const SqlText& sql);
  Run start(const SqlText& sql, const std::vector<std::string>& rules_off, bool with_rule);
  bool error_is_excused(const Trial& trial, const Run& failed);
  bool answer_is_excused(const Trial& trial, const Difference& difference);

  Setup setup_;
  std::vector<std::string> loaded_;
};

}  // namespace graft::check
