#include "graft/session/explain.h"

#include <absl/strings/ascii.h>

#include "graft/trees/print.h"

namespace graft {

Tree plan_at(QueryPlans& query, Stage stage) {
  switch (stage) {
    case Stage::parsed:
      return query.parsed();
    case Stage::analyzed:
      return query.analyzed();
    case Stage::optimized:
      return query.optimized();
    default:
      return query.physical();
  }
}

std::string explain(QueryPlans& query, Stage stage) {
  if (stage == Stage::code) {
    throw Error("UNSUPPORTED_FEATURE.EXPLAIN_CODEGEN", "No module shows generated code.");
  }
  return outline(plan_at(query, stage));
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
