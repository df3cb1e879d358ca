#include "graft/tools/cli/rows.h"

#include <deque>
#include <future>
#include <span>

namespace graft::cli {
namespace {

constexpr size_t rows_in_part = 16'384;
constexpr size_t max_text = size_t{4} << 20;

// Some batches on their way to text.
struct Part {
  std::span<const Batch> batches;
  bool is_first;
  size_t row = 0;  // of the first batch
  std::string text{};

  // Stops early once there is much text, as a few long values may fill many rows.
  void advance(absl::TimeZone zone, AppendRow append) {
    CellText cell(zone);
    for (; !batches.empty(); batches = batches.subspan(1), row = 0) {
      std::vector<Column> columns = batches[0].columns;
      for (Column& column : columns) column = flatten(column);
      for (; row < batches[0].size; ++row) {
        if (text.size() >= max_text) return;
        append(text, {columns, row, std::exchange(is_first, false), cell});
      }
    }
  }
};

std::span<const Batch> take_part(std::span<const Batch>& batches) {
  size_t count = 0;
  for (size_t rows = 0; count < batches.size() && rows < rows_in_part; ++count) {
    rows += batches[count].size;
  }
  return std::exchange(batches, batches.subspan(count)).first(count);
}

}  // namespace

void write_rows(const Result& result, Output& out, AppendRow append) {
  const auto advanced = [&](Part part) {
    part.advance(result.time_zone, append);
    return part;
  };
  const bool is_shared = out.threads > 1 && result.row_count() > rows_in_part;
  const std::launch launch = is_shared ? std::launch::async : std::launch::deferred;
  std::span<const Batch> rest = result.batches;
  std::deque<std::future<Part>> pending;
  std::string spare;
  for (bool is_first = true; !rest.empty() || !pending.empty();) {
    while (!rest.empty() && pending.size() < out.threads) {
      Part part{take_part(rest), std::exchange(is_first, false)};
      part.text.swap(spare);
      pending.push_back(std::async(launch, advanced, std::move(part)));
    }
    Part part = pending.front().get();
    pending.pop_front();
    for (;; part.advance(result.time_zone, append)) {
      out.write(part.text);
      part.text.clear();
      if (part.batches.empty()) break;
    }
    spare.swap(part.text);
  }
}

}  // namespace graft::cli
