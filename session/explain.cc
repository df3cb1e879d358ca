#include "graft/session/explain.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/registry.h"
#include "graft/runtime/loops/loop_report.h"
#include "graft/trees/print.h"

namespace graft {
namespace {

// Prepares the plan, and does not run it.
LoopReport report_loops(QueryPlans& query, LoopReport report) {
  Context context(&query.job().context());
  context.provide(report);
  const QueryRun prepared(query.physical(), context, query.job().resources());
  return report;
}

std::string outline_with_fallbacks(QueryPlans& query) {
  absl::flat_hash_map<const Node*, std::string> notes;
  for (const auto& entry : report_loops(query, {}).entries) {
    for (const Expr& expr : entry.interpreted) {
      notes[entry.plan.node()] += fmt::format(" [interpreted: {}]", to_string(expr));
    }
  }
  return outline(query.physical(), [&](const Tree& plan) { return notes[plan.node()]; });
}

std::string generated_code(QueryPlans& query) {
  if (!query.job().context().get<const Registry>().phase(phases::codegen)) {
    throw Error("MODULE_NOT_FOUND", "There is no code: the installation lacks the codegen module.");
  }
  std::string text;
  for (const auto& entry : report_loops(query, {.wants_code = true}).entries) {
    if (entry.code.empty()) continue;
    const std::string plan = outline(entry.plan);
    text += fmt::format("; {}\n{}\n", plan.substr(0, plan.find('\n')), entry.code);
  }
  return text.empty() ? "; The plan has no loop to compile.\n" : text;
}

}  // namespace

std::string explain(QueryPlans& query, Stage stage) {
  if (stage == Stage::code) return generated_code(query);
  if (stage == Stage::physical && query.job().settings().codegen() == CodegenMode::always) {
    return outline_with_fallbacks(query);
  }
  return outline(query.at(stage));
}

std::string explain(QueryPlans& query, ExplainMode mode) {
  std::string text;
  const auto section = [&](std::string_view heading, Stage stage) {
    text += fmt::format("{}== {} ==\n{}\n", text.empty() ? "" : "\n", heading,
                        absl::StripTrailingAsciiWhitespace(explain(query, stage)));
  };
  if (mode == ExplainMode::extended) {
    section("Parsed Logical Plan", Stage::parsed);
    section("Analyzed Logical Plan", Stage::analyzed);
    section("Optimized Logical Plan", Stage::optimized);
  }
  section("Physical Plan", Stage::physical);
  if (mode == ExplainMode::codegen) section("Generated Code", Stage::code);
  return text;
}

}  // namespace graft
