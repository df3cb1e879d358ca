#include "graft/testing/sql/answer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <stdexcept>

#include "graft/algebra/data/text.h"
#include "graft/session/error_text.h"
#include "graft/session/explain.h"
#include "graft/session/statement_splitter.h"

namespace graft::sql_test {
namespace {

Lines lines_of(std::string_view text) { return absl::StrSplit(text, '\n', absl::SkipEmpty()); }

// Column ids become #1, #2 and so on, in order of appearance.
std::string renumbered(std::string_view plan) {
  absl::flat_hash_map<std::string_view, size_t> ids;
  std::string text;
  for (size_t hash = 0; (hash = plan.find('#')) != std::string_view::npos;) {
    const size_t end = std::min(plan.find_first_not_of("0123456789", hash + 1), plan.size());
    const std::string_view id = plan.substr(hash + 1, end - hash - 1);
    text += plan.substr(0, hash + 1);
    if (!id.empty()) text += std::to_string(ids.try_emplace(id, ids.size() + 1).first->second);
    plan.remove_prefix(end);
  }
  return text += plan;
}

bool has_top_level_order(std::string_view sql) {
  std::string words;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < sql.size(); ++i) {
    const char c = sql[i];
    if (quote) {
      if (c == '\\') ++i;
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"' || c == '`') {
      quote = c;
    } else if (sql.substr(i).starts_with("--")) {
      quote = '\n';
    } else {
      depth += (c == '(') - (c == ')');
      words += depth == 0 && (absl::ascii_isalnum(c) || c == '_') ? absl::ascii_tolower(c) : ' ';
    }
  }
  absl::RemoveExtraAsciiWhitespace(&words);
  return (words + ' ').find(" order by ") != std::string::npos;
}

Lines lines_of(const Result& result) {
  if (result.schema.empty()) return {"ok"};
  Lines lines{absl::StrJoin(result.schema, "\t", [](std::string* out, const Field& field) {
    absl::StrAppend(out, field.name, ":", to_string(field.type));
  })};
  for (const auto& row : result.rows()) {
    const std::string line = absl::StrJoin(row, "\t", [&](std::string* out, const Value& value) {
      const std::string text = value.is_null() ? "NULL" : display_text(value, result.time_zone);
      *out += absl::StrReplaceAll(text, {{"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}});
    });
    lines.push_back(line.empty() ? "(empty)" : line);
  }
  return lines;
}

std::optional<Stage> stage_of(const std::string& directive) {
  for (const Stage stage : {Stage::parsed, Stage::analyzed, Stage::optimized, Stage::physical}) {
    if (directive == to_string(stage)) return stage;
  }
  if (directive.empty() || directive == "ordered" || directive == "message") return std::nullopt;
  throw std::runtime_error("unknown directive @" + directive);
}

Answer run_last(const std::string& sql, const Record& record, Session& session) {
  if (const auto stage = stage_of(record.directive)) {
    QueryPlans query = session.query(sql);
    return {lines_of(renumbered(outline(query.at(*stage))))};
  }
  Answer answer{lines_of(session.sql(sql)),
                record.directive != "ordered" && !has_top_level_order(sql)};
  if (answer.in_any_order) std::sort(answer.lines.begin() + 1, answer.lines.end());
  return answer;
}

}  // namespace

bool Answer::matches(Lines expected) const {
  if (in_any_order && !expected.empty()) std::sort(expected.begin() + 1, expected.end());
  return expected == lines;
}

Answer answer_to(const Record& record, const std::string& folder, Session& session) {
  StatementSplitter splitter(sql_parser(session.registry()));
  splitter.append(absl::StrReplaceAll(record.sql, {{"${DIR}", folder}}));
  splitter.finish();
  Lines statements;
  while (const auto text = splitter.next()) {
    statements.emplace_back(absl::StripAsciiWhitespace(text->sql));
    const std::string& sql = statements.back();
    if (sql.empty() || (sql.starts_with("--") && lines_of(sql).size() == 1)) statements.pop_back();
  }

  for (const std::string& sql : statements) {
    const bool is_last = &sql == &statements.back();
    try {
      if (is_last) return run_last(sql, record, session);
      session.sql(sql);
    } catch (const Error& error) {
      const auto text = absl::StrReplaceAll(error_text(error, sql), {{folder, "${DIR}"}});
      if (!is_last) throw std::runtime_error(fmt::format("line {}: {}", record.line, text));
      return {
          record.directive == "message" ? lines_of(text) : Lines{"error " + error.error_class()},
          false, text};
    }
  }
  return {{"ok"}};
}

}  // namespace graft::sql_test
