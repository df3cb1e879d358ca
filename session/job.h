#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/session_values.h"
#include "graft/rules/phase.h"
#include "graft/runtime/progress.h"
#include "graft/runtime/query.h"
#include "graft/session/result.h"

namespace graft {

struct SessionState;
class Registry;
class Settings;
class StatementCatalog;

// A statement is run by the first rule of this on-demand phase that gives an Outcome for it, so a
// plugin adds a statement with a node and a rule:
//
//   GRAFT_RULE_TO(RunVacuum, Outcome) {
//     GRAFT_CASE((name), Vacuum(name)) { vacuum(name, context.get<Job>()); return Result{}; };
//   }
//   module.rule(RunVacuum(), inside("Statements"));
namespace phases {
inline constexpr std::string_view statements = "statements";
}
using Outcome = std::optional<Result>;

// The work on one statement, on one thread. It has the settings that the session had at its start.
// Copies are handles to the same job.
class Job {
 public:
  Job(std::shared_ptr<SessionState> session, Tracer* tracer);

  // Absent if the text has only space, comments and `;`.
  Statement parse(std::string_view text, const Parameters& parameters = {}) const;
  // These throw unless the text is a statement, or a query.
  Statement parse_one(std::string_view text, const Parameters& parameters = {}) const;
  Plan parse_query(std::string_view text, const Parameters& parameters = {}) const;
  Result execute(const Statement& statement) const;
  // Any thread may read this while the job runs.
  const JobProgress& progress() const;

  // For the rules that run statements:
  Context& context() const;
  SessionState& session() const;
  const StatementCatalog& catalog() const;
  const Settings& settings() const;
  Resources resources() const;
  Tree run_phase(std::string_view name, const Tree& tree) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// The registry's "sql" parser. Throws if no module provides it.
std::shared_ptr<const Parser> sql_parser(const Registry& registry);

}  // namespace graft
