// From a datetime pattern to its items.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/datetime_pattern.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

using detail::PatternItem;

constexpr int any_digits = 18;

Error invalid(std::string_view kind, std::string_view pattern, std::string_view cause) {
  return {fmt::format("INVALID_DATETIME_PATTERN.{}", kind),
          fmt::format("The datetime pattern '{}' is not valid: {}.", pattern, cause)};
}

// Spark has a class of its own for what its versions before 3.0 took.
Error retired(std::string_view pattern, std::string_view cause) {
  return {"INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION",
          fmt::format("The datetime pattern '{}' is not valid: {}.", pattern, cause)};
}

// How often a letter may come in a row; 0 if it means nothing.
int longest_run(char letter) {
  constexpr std::pair<std::string_view, int> limits[] = {
      {"aF", 1}, {"dhHkKmsV", 2}, {"D", 3}, {"GMLEQqzO", 4}, {"XxZ", 5}, {"y", 6}, {"S", 9}};
  for (const auto& [letters, limit] : limits) {
    if (absl::StrContains(letters, letter)) return limit;
  }
  return 0;
}

void check_run(std::string_view pattern, char letter, int count, DatetimePattern::Use use) {
  if (absl::StrContains("YWwuec", letter)) {
    throw retired(pattern, fmt::format("`{}` counts in weeks; use EXTRACT for that", letter));
  }
  if (longest_run(letter) == 0) {
    throw invalid("ILLEGAL_CHARACTER", pattern, fmt::format("`{}` stands for no field", letter));
  }
  if (use == DatetimePattern::Use::parse && absl::StrContains("EFQq", letter)) {
    const std::string cause = fmt::format("`{}` can be written, but not read", letter);
    throw absl::StrContains("EF", letter) ? retired(pattern, cause)
                                          : invalid("ILLEGAL_CHARACTER", pattern, cause);
  }
  if (count > longest_run(letter) || (letter == 'V' && count == 1) ||
      (letter == 'O' && count != 1 && count != 4)) {
    const std::string cause = fmt::format("no field is written `{}`", std::string(count, letter));
    throw absl::StrContains("QqVOXx", letter) ? invalid("LENGTH", pattern, cause)
                                              : retired(pattern, cause);
  }
}

PatternItem field(char letter, int count) {
  PatternItem item{.letter = letter, .count = count, .fewest = count};
  if (letter == 'S') {
    item.fewest = 1;
    item.most = count;
  } else if (letter == 'y') {
    item.most = count == 2 ? 2 : any_digits;
  } else if (letter == 'D') {
    item.most = count == 1 ? any_digits : 3;
  } else if (absl::StrContains("MLQqdFhHkKms", letter) && count <= 2) {
    item.most = count == 1 ? any_digits : 2;
  }
  return item;
}

// What stands in the quotes that open at `at`, which it moves past them. `''` is one quote.
std::string quoted_text(std::string_view pattern, size_t& at) {
  std::string text;
  for (++at; at < pattern.size(); ++at) {
    if (pattern[at] == '\'' && !pattern.substr(++at).starts_with('\'')) {
      return text.empty() ? "'" : text;
    }
    text += pattern[at];
  }
  throw invalid("WITH_SUGGESTION", pattern, "a quote is not closed");
}

// In `yyyyMMdd`, the year has to leave four digits.
void reserve_digits(std::vector<PatternItem>& items) {
  int following = 0;
  for (auto item = items.rbegin(); item != items.rend(); ++item) {
    const bool fixed = item->most > 0 && item->fewest == item->most;
    if (!fixed && item->letter != 'S') item->reserved = following;
    following = fixed ? following + item->most : 0;
  }
}

}  // namespace

DatetimePattern::DatetimePattern(std::string_view pattern, Use use) {
  constexpr size_t max_sections = 100;
  std::vector<size_t> open;
  const auto close = [&] {
    items_[open.back()].end = items_.size();
    open.pop_back();
    items_.push_back({.letter = ']'});
  };
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at];
    if (absl::ascii_isalpha(c)) {
      const size_t end = std::min(pattern.find_first_not_of(c, at), pattern.size());
      const auto count = static_cast<int>(end - at);
      at = end;
      check_run(pattern, c, count, use);
      items_.push_back(field(c, count));
    } else if (c == '\'') {
      items_.push_back({.text = quoted_text(pattern, at)});
    } else if (absl::StrContains("{}#", c) || (c == ']' && open.empty()) ||
               (c == '[' && open.size() == max_sections)) {
      throw retired(pattern, fmt::format("`{}` has to be in quotes here", c));
    } else {
      if (c == '[') open.push_back(items_.size());
      if (c == ']') {
        close();
      } else {
        items_.push_back(c == '[' ? PatternItem{.letter = c} : PatternItem{.text = {c}});
      }
      ++at;
    }
  }
  while (!open.empty()) close();
  reserve_digits(items_);
}

}  // namespace graft
