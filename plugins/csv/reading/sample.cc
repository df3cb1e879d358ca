#include "graft/plugins/csv/reading/sample.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <utility>

namespace graft::csv {

size_t SampledRecord::filled() const {
  return std::ranges::count_if(raw, [](std::string_view cell) {
    return cell.find_first_not_of(" \t\"") != std::string_view::npos;
  });
}

Sample::Sample(Head head, const Dialect& dialect, size_t start, size_t most) : splitter_(dialect) {
  std::map<size_t, size_t> widths;
  for (RawCells cells; records.size() < most && start < head.text.size();) {
    const auto split = splitter_.split(head.text, start, head.is_whole, cells);
    if (!split) break;
    const size_t begin = std::exchange(start, split->next);
    if (cells.empty() || splitter_.is_blank({cells.front().begin(), cells.back().end()})) continue;
    records.push_back({begin, cells, *split});
    if (split->flaw != Flaw::none) continue;
    if (std::pair(++widths[cells.size()], cells.size()) > std::pair(regular, width)) {
      width = cells.size();
      regular = widths[width];
    }
  }
}

std::string_view Sample::text(const SampledRecord& record, size_t column) const {
  if (column >= record.raw.size()) return {};
  return absl::StripAsciiWhitespace(splitter_.text_of(record.raw[column], texts_));
}

}  // namespace graft::csv
