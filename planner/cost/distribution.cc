#include "graft/planner/cost/distribution.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace graft::planner {
namespace {

constexpr double microseconds_a_day = 86'400e6;
constexpr size_t most_common_values = 48;

std::vector<Distribution::Common> common_values(std::span<const double> sorted, double distinct) {
  const auto values = static_cast<double>(sorted.size());
  const double usual = values / std::max(1.0, distinct);
  const double least = usual + 4 * std::sqrt(usual) + 2;
  std::vector<Distribution::Common> common;
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    const auto count = static_cast<double>(end - run);
    if (count > least) common.push_back({*run, count / values});
    run = end;
  }
  std::ranges::stable_sort(common, std::greater(), &Distribution::Common::share);
  common.resize(std::min(common.size(), most_common_values));
  std::ranges::sort(common, {}, &Distribution::Common::label);
  return common;
}

Distribution describe(const Column& sample, double distinct) {
  Distribution result;
  std::vector<double> labels;
  absl::flat_hash_map<double, uint16_t> codes;
  bool has_positions = true;
  for (size_t row = 0; row < std::min(sample->size, batch_capacity); ++row) {
    const Value value = value_at(sample, row);
    if (value.is_null()) {
      result.codes.push_back(0);
      continue;
    }
    has_positions &= position_of(value).has_value();
    labels.push_back(label_of(value));
    result.codes.push_back(codes.try_emplace(labels.back(), codes.size() + 1).first->second);
  }
  result.ascending = has_positions && labels.size() == result.codes.size() && codes.size() > 1 &&
                     std::ranges::is_sorted(labels);
  std::ranges::sort(labels);
  result.common = common_values(labels, distinct);
  if (has_positions) result.positions = std::move(labels);
  return result;
}

}  // namespace

double step_of(DataType type) {
  if (type.is(TypeId::decimal)) return std::pow(10.0, -type.scale());
  if (type.is(TypeId::timestamp) || type.is(TypeId::timestamp_ntz)) return 1 / microseconds_a_day;
  return type.storage() <= Storage::i128 ? 1 : 0;
}

std::optional<double> position_of(const Value& value) {
  if (value.is_null() || value.type().storage() >= Storage::string) return std::nullopt;
  if (!value.type().is_floating()) return static_cast<double>(value.wide()) * step_of(value.type());
  return std::abs(value.real()) < 1e150 ? std::optional(value.real()) : std::nullopt;
}

double label_of(const Value& value) {
  const std::optional<double> position = position_of(value);
  return position ? *position : static_cast<double>(value.hash() >> 12);
}

double believed_share(double hits, double sample_rows, double expected_share) {
  const double expected = expected_share * sample_rows;
  const double spread = std::sqrt(std::max(0.0, expected * (1 - expected_share)));
  if (std::abs(hits - expected) <= 2 * spread + 1) return expected_share;
  return std::max(hits, 0.5) / sample_rows;
}

std::shared_ptr<const Distribution> Distribution::of(const Column& sample, double distinct) {
  struct Entry {
    std::weak_ptr<const ColumnData> sample;
    std::shared_ptr<const Distribution> distribution;
  };
  static std::mutex mutex;
  static auto& entries = *new absl::flat_hash_map<const ColumnData*, Entry>;
  static size_t sweep_at = 0;

  const std::scoped_lock lock(mutex);
  if (entries.size() >= sweep_at) {
    absl::erase_if(entries, [](const auto& entry) { return entry.second.sample.expired(); });
    sweep_at = 2 * entries.size() + 64;
  }
  Entry& entry = entries[sample.get()];
  if (entry.sample.expired()) {
    entry = {sample, std::make_shared<const Distribution>(describe(sample, distinct))};
  }
  return entry.distribution;
}

double Distribution::count_between(double min, double max) const {
  const auto first = std::ranges::lower_bound(positions, min);
  return static_cast<double>(std::upper_bound(first, positions.end(), max) - first);
}

// Chao's estimator (1984): the values seen once and twice tell how many were not seen.
std::optional<double> sampled_combinations(std::span<const Distribution* const> columns) {
  const size_t rows = columns[0]->codes.size();
  std::vector<uint64_t> combined(rows);
  for (const Distribution* column : columns) {
    if (column->codes.size() != rows) return std::nullopt;
    for (size_t row = 0; row < rows; ++row) {
      combined[row] = (combined[row] + column->codes[row] + 1) * 0x9e3779b97f4a7c15;
    }
  }
  constexpr int slot_bits = 13;
  static_assert(batch_capacity < 1 << slot_bits);
  std::vector<uint16_t> first_rows(1 << slot_bits);  // each plus one
  std::vector<uint16_t> counts(rows);
  for (size_t row = 0; row < rows; ++row) {
    size_t slot = combined[row] >> (64 - slot_bits);
    while (first_rows[slot] != 0 && combined[first_rows[slot] - 1] != combined[row]) {
      slot = (slot + 1) % (1 << slot_bits);
    }
    if (first_rows[slot] == 0) first_rows[slot] = row + 1;
    ++counts[first_rows[slot] - 1];
  }
  const auto seen = [&](uint16_t times) {
    return static_cast<double>(std::ranges::count(counts, times));
  };
  const double once = seen(1);
  if (static_cast<double>(rows) - once < 8) return std::nullopt;
  return static_cast<double>(rows) - seen(0) + once * (once - 1) / (2 * seen(2) + 2);
}

}  // namespace graft::planner
