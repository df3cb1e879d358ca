#include <absl/strings/match.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "graft/plugins/csv/reading/detection.h"

namespace graft::csv {
namespace {

// Whether most records have a space after each separator, as in `a, b, c`.
bool is_padded(const Sample& sample) {
  const auto pads = [](const SampledRecord& record) {
    return record.raw.size() > 1 &&
           std::all_of(record.raw.begin() + 1, record.raw.end(),
                       [](std::string_view cell) { return cell.starts_with(' '); });
  };
  return std::ranges::count_if(sample.records, pads) * 2 > std::ssize(sample.records);
}

bool quotes_every_cell(const Sample& sample, char quote) {
  const auto is_quoted = [&](std::string_view cell) { return cell.starts_with(quote); };
  return std::ranges::all_of(sample.records, [&](const SampledRecord& record) {
    return record.raw.size() != sample.width || std::ranges::all_of(record.raw, is_quoted);
  });
}

// Commas come last: they also turn up in numbers and in prose.
std::vector<std::string> likely_separators(Head head, const ReadOptions& options) {
  if (options.gives_separator()) return {options.dialect.separator};
  if (separator_line_size(head) != 0) return {{head.text[4]}};
  std::vector<std::string> separators;
  for (const char* separator : {"\t", ";", "|"}) {
    if (absl::StrContains(head.text, separator)) separators.emplace_back(separator);
  }
  separators.emplace_back(",");
  return separators;
}

}  // namespace

size_t separator_line_size(Head head) {
  const std::string_view text = head.text;
  const bool has_one =
      text.starts_with("sep=") && text.size() > 5 && text.find_first_of("\r\n") == 5;
  return has_one ? 6 : 0;
}

Dialect detect_dialect(Head head, const ReadOptions& options) {
  const Dialect& given = options.dialect;
  std::string escapes{options.given.contains("escape") ? given.escape : given.quote};
  if (!options.given.contains("escape") && absl::StrContains(head.text, '\\')) escapes += '\\';
  const bool may_pad = !options.given.contains("ignoreleadingwhitespace");
  const size_t start = separator_line_size(head);

  Dialect best = given;
  std::optional<std::pair<bool, size_t>> best_score;
  for (const std::string& separator : likely_separators(head, options)) {
    for (const char escape : escapes) {
      Dialect dialect = given;
      dialect.separator = separator;
      dialect.escape = escape;
      Sample sample(head, dialect, start, sampled_records);
      if (may_pad && is_padded(sample)) {
        dialect.trim_leading = dialect.trim_trailing = true;
        sample = Sample(head, dialect, start, sampled_records);
      }
      const std::pair score(sample.width > 1, sample.regular);
      if (best_score && score <= *best_score) continue;
      best_score = score;
      best = dialect;
      best.empty_is_null = quotes_every_cell(sample, dialect.quote);
    }
  }
  return best;
}

}  // namespace graft::csv
