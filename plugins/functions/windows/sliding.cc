#include "graft/plugins/functions/windows/sliding.h"

#include <algorithm>
#include <array>
#include <bit>

#include "graft/runtime/rows/slots.h"
#include "graft/runtime/sort/row_order.h"

namespace graft::functions {
namespace {

// A knock-out tournament among the values numbered from 0, by their counts.
class Tournament {
 public:
  explicit Tournament(size_t values)
      : leaves_(std::bit_ceil(values)), memory_(allocate<uint64_t>(2 * leaves_)) {
    uint64_t* scores = memory_.get();
    std::fill_n(scores, leaves_, 0);
    for (uint32_t value = 0; value < leaves_; ++value) scores[leaves_ + value] = ~value;
  }

  void count(uint32_t value, int64_t change) {
    uint64_t* scores = memory_.get();
    size_t node = leaves_ + value;
    for (scores[node] += static_cast<uint64_t>(change) << 32; node > 1; node /= 2) {
      const uint64_t best = std::max(scores[node], scores[node ^ 1]);
      if (std::exchange(scores[node / 2], best) == best) break;
    }
  }

  std::optional<uint32_t> winner() const {
    const uint64_t score = memory_[1];
    return score >> 32 == 0 ? std::nullopt : std::optional(~static_cast<uint32_t>(score));
  }

 private:
  size_t leaves_;
  // A binary heap of scores: the count, and below it the number inverted, so that the least wins.
  std::shared_ptr<uint64_t[]> memory_;
};

// As a key, -0.0 is 0.0.
template <class T>
Column normalized_copy(const Column& values) {
  auto result = std::make_shared<ColumnData>(*flatten(values));
  const T* slots = result->slots<T>();
  std::transform(slots, slots + result->size, result->allocate_data<T>(result->size),
                 normalized<T>);
  return result;
}

Column as_keys(const Column& values) {
  if (values->type.storage() == Storage::f32) return normalized_copy<float>(values);
  return values->type.storage() == Storage::f64 ? normalized_copy<double>(values) : values;
}

}  // namespace

Column lists_over_frames(DataType type, const Column& values, std::span<const RowRange> frames) {
  const auto buffer = allocate<uint32_t>(values->size);
  const Selection present = without_nulls(*values, Selection::all(values->size), buffer.get());
  auto result = new_column(type, frames.size());
  result->children = {flatten(values, present)};
  auto* lists = result->allocate_data<ListRange>(frames.size());
  for (const RowRange frame : frames_among(present, values->size, frames)) {
    *lists++ = {frame.begin, frame.size()};
  }
  return result;
}

Column modes_over_frames(const Column& values, bool ascending, std::span<const RowRange> frames) {
  const auto size = static_cast<uint32_t>(values->size);
  const RowOrder order = order_rows({{values}, size}, {{0, {ascending}}}, {.breaks = true});
  const auto number_of = allocate<uint32_t>(size);
  std::vector<uint32_t> row_of;
  for (uint32_t i = 0; i < size; ++i) {
    if (order.breaks[i] != Break::none) row_of.push_back(order.rows[i]);
    number_of[order.rows[i]] = row_of.size() - 1;
  }

  Tournament tournament(row_of.size());
  const auto count = [&](uint32_t row, int change) {
    if (!values->is_null(row)) tournament.count(number_of[row], change);
  };
  const auto winners = allocate<uint32_t>(frames.size());
  uint32_t* out = winners.get();
  RowRange counted;
  for (const RowRange frame : frames) {
    while (counted.end < frame.end) count(counted.end++, 1);
    while (counted.begin > frame.begin) count(--counted.begin, 1);
    while (counted.begin < frame.begin) count(counted.begin++, -1);
    while (counted.end > frame.end) count(--counted.end, -1);
    const auto winner = tournament.winner();
    *out++ = winner ? row_of[*winner] : size;
  }
  const Column or_null =
      concatenate(std::array{as_keys(values), repeat(Value::null(values->type), 1)});
  return take(or_null, {winners.get(), frames.size()});
}

}  // namespace graft::functions
