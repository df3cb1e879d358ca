#include "graft/trees/wording.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <numeric>

namespace graft {
namespace {

constexpr size_t longest_quote = 120;
constexpr size_t most_suggestions = 3;

// How many letters must be added, dropped, changed or swapped with a neighbour.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string shortened(std::string_view text) {
  if (text.size() <= longest_quote) return std::string(text);
  size_t end = longest_quote;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // not inside a character
  return std::string(text.substr(0, end)) + "...";
}

std::string listed(std::vector<std::string> items, std::string_view conjunction) {
  std::string last = std::move(items.back());
  items.pop_back();
  if (items.empty()) return last;
  return absl::StrJoin(items, ", ") + ' ' + std::string(conjunction) + ' ' + last;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string wanted = absl::AsciiStrToLower(shortened(name));
  std::vector<std::pair<size_t, std::string_view>> near;
  for (const std::string_view candidate : candidates) {
    const std::string last =
        absl::AsciiStrToLower(shortened(candidate.substr(candidate.rfind('.') + 1)));
    const size_t distance = edit_distance(wanted, last);
    const bool is_part = wanted.size() >= 4 && last.find(wanted) != std::string::npos;
    if (distance <= (wanted.size() + 1) / 3 || is_part) near.emplace_back(distance, candidate);
  }
  if (near.empty()) return "";
  std::ranges::sort(near);
  near.erase(std::unique(near.begin(), near.end()), near.end());
  std::vector<std::string> best;
  for (const auto& [distance, candidate] : near) {
    if (distance > near[0].first || best.size() == most_suggestions) break;
    best.push_back('`' + shortened(candidate) + '`');
  }
  return " Did you mean " + listed(std::move(best), "or") + '?';
}

}  // namespace graft
