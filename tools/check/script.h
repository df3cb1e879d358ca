#pragma once

// What a check found, as SQL with comments.

#include <span>
#include <string>

#include "graft/tools/check/checker.h"

namespace graft::check {

struct ScriptSetting {
  std::string rule;
  bool is_mandatory;
  const Settings& settings;
  std::string excluded_with;  // the rules that are off beside it
  std::string excluded_without;
};

// Runs the query without the rule and then with it. The verdict has a difference.
std::string script_for(const ScriptSetting& setting, const SqlText& sql, const Verdict& verdict);

// Each finding's script, then how often each rule fired.
std::string report_text(std::span<const RuleReport> reports, uint64_t seed);

// "rules.cc:12"
std::string place_of(const Case& which);

}  // namespace graft::check
