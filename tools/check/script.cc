#include "graft/tools/check/script.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>

namespace graft::check {
namespace {

constexpr std::string_view excluded_key = "spark.sql.optimizer.excludedRules";
constexpr size_t max_shown_rows = 12;

// By Fault.
constexpr std::array fault_texts{"changes the answer", "changes the odds of a random answer",
                                 "adds an error", "breaks the plan"};
const char* text_of(Fault fault) { return fault_texts.at(static_cast<size_t>(fault)); }

std::string comment(const std::string& text) {
  return "-- " + absl::StrReplaceAll(text, {{"\n", "\n-- "}, {"\r", " "}}) + "\n";
}

std::string answer_text(const Answer& answer, const Expectation& expectation, bool with_types) {
  if (answer.error)
    return fmt::format("[{}] {}", answer.error->error_class(), answer.error->what());
  std::string text =
      fmt::format("{} row{}", answer.rows.size(), answer.rows.size() == 1 ? "" : "s");
  for (const DataType type : answer.types) text += with_types ? ", " + to_sql(type) : "";
  for (size_t i = 0; i < answer.rows.size(); ++i) {
    if (i == max_shown_rows) return text + "\n  ...";
    text += "\n  " + row_text(answer.rows[i], expectation);
  }
  return text;
}

std::string excluding(const std::string& rules) {
  return rules.empty() ? fmt::format("RESET {};\n", excluded_key)
                       : fmt::format("SET {}={};\n", excluded_key, rules);
}

std::string summary(const RuleReport& report) {
  if (report.fired_in == 0 && !report.finding) {
    return fmt::format("never fired in {} queries, so it is not checked", report.queries);
  }
  std::string text = fmt::format("fired {} times, in {} of {} queries; ", report.firings,
                                 report.fired_in, report.queries);
  if (report.finding) return text + "WRONG: it " + text_of(report.finding->fault);
  if (report.compared == 0) return text + "none runs without it, so it is not checked";
  text += fmt::format("no difference in the {} compared", report.compared);
  for (const std::string& place : report.idle_cases) {
    text += fmt::format("\n  no query reached its case at {}", place);
  }
  return text;
}

}  // namespace

std::string place_of(const Case& which) {
  const Case::Source& source = which.source();
  return fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(), source.line);
}

std::string script_for(const ScriptSetting& setting, const SqlText& sql, const Verdict& verdict) {
  const Difference difference = verdict.difference.value_or(Difference{});
  const auto outcome = [&](bool with_rule) {
    std::string text = with_rule ? "With the rule: " : "Without it: ";
    if (const auto& bias = difference.bias) {
      const int count = with_rule ? bias->second_count : bias->first_count;
      return comment(fmt::format("{}{} in {} of {} runs", text, bias->event, count, bias->runs));
    }
    const Answer& answer = with_rule ? difference.on : difference.off;
    const bool types_differ = !difference.on.error && difference.on.types != difference.off.types;
    return comment(text + answer_text(answer, sql.expectation, types_differ));
  };

  std::vector<std::string> places;
  for (const auto& [line, which] : verdict.cases) places.push_back(place_of(*which));
  const std::string where = places.empty() ? "" : " (" + absl::StrJoin(places, ", ") + ")";
  std::string script =
      comment(fmt::format("{}{} {}.", setting.rule, where, text_of(difference.fault)));
  for (const auto& [key, value] : setting.settings.all()) {
    if (key != excluded_key) script += fmt::format("SET {}={};\n", key, value);
  }
  for (const std::string& statement : sql.setup) script += statement + ";\n";
  if (setting.is_mandatory) {
    script += comment("The rule is mandatory: to run without it, leave out the plugin.");
  } else {
    script += excluding(setting.excluded_without) + sql.query + ";\n";
  }
  return script + outcome(false) + excluding(setting.excluded_with) + sql.query + ";\n" +
         outcome(true);
}

std::string report_text(std::span<const RuleReport> reports, uint64_t seed) {
  std::string scripts;
  std::string summaries;
  size_t wrong = 0;
  for (const RuleReport& report : reports) {
    summaries += comment(report.rule + ": " + summary(report));
    if (!report.finding) continue;
    scripts += report.finding->script + "\n";
    ++wrong;
  }
  return scripts + summaries +
         comment(fmt::format("Seed {}: {} of {} rule{} found wrong.", seed, wrong, reports.size(),
                             reports.size() == 1 ? "" : "s"));
}

}  // namespace graft::check
