#include "graft/tools/check/comparison.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace graft::check {
namespace {

bool is_close(const Value& a, const Value& b, Trust trust) {
  if (compare(a, b) == 0) return true;
  if (a.is_null() || b.is_null()) return false;
  if (a.type().is_nested()) {
    const auto close = [&](const Value& x, const Value& y) { return is_close(x, y, trust); };
    return std::ranges::equal(a.parts(), b.parts(), close);
  }
  if (!a.type().is_floating() || !std::isfinite(a.real()) || !std::isfinite(b.real())) return false;
  const double size = std::max(std::abs(a.real()), std::abs(b.real()));
  const double gap = std::abs(a.real() - b.real());
  if (trust == Trust::rounded) return gap <= 1e-6 * std::max(size, 1.0);
  return gap <= size * (a.type().is(TypeId::float32) ? 1e-6 : 1e-12);
}

Trust trust_of(size_t column, const Expectation& expectation) {
  return column < expectation.columns.size() ? expectation.columns[column] : Trust::exact;
}

std::vector<Row> comparable(std::vector<Row> rows, const Expectation& expectation) {
  for (Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (trust_of(i, expectation) == Trust::arbitrary) row[i] = {};
    }
  }
  if (!expectation.ordered) {
    std::ranges::sort(rows, [](const Row& a, const Row& b) {
      return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                    compare) < 0;
    });
  }
  return rows;
}

// Random floats never repeat, so they count by the quarter that they are near.
Row coarse(Row row) {
  for (Value& value : row) {
    if (value.is_null() || !value.type().is_floating()) continue;
    value = Value((std::floor((std::clamp(value.real(), -1e6, 1e6) * 4) + 0.37) / 4) + 0.0);
  }
  return row;
}

std::vector<std::string> events_in(const Answer& answer, const Expectation& expectation) {
  if (answer.error) return {"the error " + answer.error->error_class()};
  std::vector<std::string> events{fmt::format("a row count of {}", answer.rows.size())};
  std::map<std::string, int> copies;
  for (const Row& row : answer.rows) {
    const std::string text = row_text(coarse(row), expectation);
    const int count = ++copies[text];
    events.push_back(count == 1 ? "a row like " + text
                                : fmt::format("{} or more rows like {}", count, text));
  }
  return events;
}

// The two-proportion z statistic.
double significance(const std::array<int, 2>& counts, int runs) {
  const double share = (counts[0] + counts[1]) / (2.0 * runs);
  if (counts[0] == counts[1]) return 0;
  return std::abs(counts[0] - counts[1]) / std::sqrt(2 * runs * share * (1 - share));
}

}  // namespace

bool same_rows(const Answer& a, const Answer& b, const Expectation& expectation) {
  if (a.types != b.types || a.rows.size() != b.rows.size()) return false;
  const std::vector<Row> left = comparable(a.rows, expectation);
  std::vector<Row> right = comparable(b.rows, expectation);
  // Rows that are only close may sort differently, so a partner is sought among all that are left.
  auto unmatched = right.begin();
  for (const Row& row : left) {
    const auto end = expectation.ordered ? unmatched + 1 : right.end();
    const auto partner = std::find_if(unmatched, end, [&](const Row& other) {
      for (size_t i = 0; i < row.size(); ++i) {
        if (!is_close(row[i], other[i], trust_of(i, expectation))) return false;
      }
      return true;
    });
    if (partner == end) return false;
    std::iter_swap(partner, unmatched++);
  }
  return true;
}

std::optional<Bias> find_bias(Draw first, Draw second, const Expectation& expectation) {
  struct Stage {
    int runs;
    double threshold;
  };
  // The early stages only save time.
  constexpr std::array<Stage, 3> stages{{{8, 2}, {48, 3.5}, {400, 7}}};

  std::map<std::string, std::array<int, 2>> counts;
  std::optional<Bias> bias;
  int runs = 0;
  for (const Stage& stage : stages) {
    for (; runs < stage.runs; ++runs) {
      const Answer baseline = first(runs);
      if (baseline.error) return std::nullopt;
      for (const std::string& event : events_in(baseline, expectation)) ++counts[event][0];
      for (const std::string& event : events_in(second(runs), expectation)) ++counts[event][1];
    }
    const auto& [event, seen] = *std::ranges::max_element(
        counts, {}, [&](const auto& entry) { return significance(entry.second, runs); });
    if (significance(seen, runs) < stage.threshold) return std::nullopt;
    bias = {event, runs, seen[0], seen[1]};
  }
  return bias;
}

std::string row_text(const Row& row, const Expectation& expectation) {
  std::vector<std::string> cells;
  for (const Value& value : row) {
    const bool is_known = trust_of(cells.size(), expectation) != Trust::arbitrary;
    cells.push_back(is_known ? to_string(value) : "?");
  }
  return "(" + absl::StrJoin(cells, ", ") + ")";
}

}  // namespace graft::check
