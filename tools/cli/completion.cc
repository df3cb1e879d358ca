#include "graft/tools/cli/completion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

namespace graft::cli {
namespace {

constexpr std::string_view keywords =
    "AGGREGATE ALL ALTER ANALYZE AND ANTI AS ASC BETWEEN BIGINT BINARY BOOLEAN BY CACHE CASE CAST "
    "CLEAR COLUMNS CREATE CROSS CUBE CURRENT DATABASE DATABASES DATE DECIMAL DECLARE DEFAULT DESC "
    "DESCRIBE DISTINCT DOUBLE DROP ELSE END EXCEPT EXECUTE EXISTS EXPLAIN EXTEND EXTENDED FALSE "
    "FILTER FLOAT FOLLOWING FROM FULL FUNCTIONS GROUP GROUPING HAVING ILIKE IMMEDIATE IN INNER "
    "INSERT INT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT NATURAL NOT NULL NULLS "
    "OFFSET ON OPTIONS OR ORDER OUTER OVER OVERWRITE PARTITION PIVOT PRECEDING RANGE RECURSIVE "
    "RENAME REPLACE RESET RIGHT ROLLUP ROWS SELECT SEMI SET SETS SHOW STRING TABLE TABLES "
    "TABLESAMPLE TEMPORARY THEN TIMESTAMP TRUE TRUNCATE UNBOUNDED UNCACHE UNION UNPIVOT USE USING "
    "VALUES VIEW VIEWS WHEN WHERE WINDOW WITH";

bool is_word_part(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }

std::string_view last_word(std::string_view text) {
  const auto before = std::find_if_not(text.rbegin(), text.rend(), is_word_part);
  return text.substr(text.rend() - before);
}

// One column of what a SHOW gives. The text being typed need not name anything.
std::vector<std::string> shown(Session& session, std::string_view sql, size_t column,
                               const std::string& name = {}) {
  std::vector<std::string> names;
  try {
    for (const auto& row : session.sql(sql, {.positional = {name}}).rows()) {
      names.push_back(row[column].bytes());
    }
  } catch (const Error&) {
    return {};
  }
  return names;
}

// The dotted names in a text, each of which may be a table's.
std::set<std::string> names_in(std::string_view text) {
  std::set<std::string> names;
  for (auto start = text.begin(); start != text.end();) {
    const auto end =
        std::find_if(start, text.end(), [](char c) { return !is_word_part(c) && c != '.'; });
    if (end != start) names.emplace(start, end[-1] == '.' ? end - 1 : end);
    start = end == text.end() ? end : end + 1;
  }
  return names;
}

class Choices {
 public:
  explicit Choices(std::string_view start) : start_(start) {}

  void add(const std::vector<std::string>& names, std::string_view suffix = "") {
    for (const std::string& name : names) {
      if (!absl::StartsWithIgnoreCase(name, start_) ||
          std::ranges::any_of(name, absl::ascii_iscntrl)) {
        continue;
      }
      if (std::ranges::all_of(name, is_word_part)) {
        words_.insert(name + std::string(suffix));
      } else if (suffix.empty()) {
        words_.insert("`" + absl::StrReplaceAll(name, {{"`", "``"}}) + "`");
      }
    }
  }
  Completions result() const { return {start_.size(), {words_.begin(), words_.end()}}; }

 private:
  std::string_view start_;
  std::set<std::string> words_;
};

}  // namespace

Completions complete(std::string_view statement, size_t cursor, Session& session) {
  const std::string_view start = last_word(statement.substr(0, cursor));
  const std::string_view before = statement.substr(0, cursor - start.size());
  Choices choices(start);
  const auto add_columns = [&] {
    for (const std::string& name : names_in(statement)) {
      choices.add(shown(session, "SHOW COLUMNS IN IDENTIFIER(?)", 0, name));
    }
  };

  if (before.ends_with('.')) {
    const std::string owner(last_word(before.substr(0, before.size() - 1)));
    choices.add(shown(session, "SHOW TABLES IN IDENTIFIER(?)", 1, owner));
    choices.add(shown(session, "SHOW COLUMNS IN IDENTIFIER(?)", 0, owner));
    if (choices.result().words.empty()) add_columns();  // `owner` may be an alias
    return choices.result();
  }
  const std::string previous =
      absl::AsciiStrToUpper(last_word(absl::StripTrailingAsciiWhitespace(before)));
  if (!absl::StripAsciiWhitespace(before).empty()) {
    choices.add(shown(session, "SHOW TABLES", 1));
    choices.add(shown(session, "SHOW DATABASES", 0));
    const bool wants_table = previous == "FROM" || previous == "JOIN" || previous == "TABLE" ||
                             previous == "INTO" || previous == "DESCRIBE" || previous == "USE";
    if (wants_table && !choices.result().words.empty()) return choices.result();
    add_columns();
    choices.add(shown(session, "SHOW FUNCTIONS", 0), "(");
  }
  const bool lower = std::ranges::any_of(start, absl::ascii_islower);
  choices.add(absl::StrSplit(lower ? absl::AsciiStrToLower(keywords) : std::string(keywords), ' '));
  return choices.result();
}

}  // namespace graft::cli
