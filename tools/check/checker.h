#pragma once

// Looks for queries whose answers a rule changes. docs/check.md describes the method.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graft/session/session.h"
#include "graft/tools/check/judge.h"

namespace graft::check {

struct CheckOptions {
  std::vector<Module> plugins{};
  // The rules to check. Default: those of the plugins, or else every optional one.
  std::vector<std::string> rules{};
  uint64_t seed = 1;
  std::optional<size_t> queries{};          // for each rule
  std::function<void(Session&)> prepare{};  // for settings and tables
};

struct Finding {
  Fault fault;
  std::string script;  // runnable, with the answers in comments
};

struct RuleReport {
  std::string rule;
  size_t queries = 0;
  size_t fired_in = 0;  // queries
  size_t firings = 0;
  size_t compared = 0;                    // queries in which it fired, and that run without it
  std::vector<std::string> idle_cases{};  // the file and line of each that never fired
  std::optional<Finding> finding{};
};

// A rule's search ends at its first finding. Throws if there is no rule to check, or a named one is
// unknown or cannot be switched off.
std::vector<RuleReport> check_rules(const CheckOptions& options);

}  // namespace graft::check
