#include "graft/runtime/operators/sieve.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <map>
#include <utility>

#include "graft/algebra/algebra.h"

namespace graft {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
// A running filter that keeps more than this share sits out some batches.
constexpr float useful_share = 0.7F;
constexpr int resting_batches = 16;

// The columns of one batch that have been read so far, all for the same rows.
class Frame {
 public:
  Frame(size_t width, size_t count, Sieve::Read read)
      : columns_(width), rows_(Selection::all(count)), read_(read) {}

  size_t size() const { return rows_.size; }
  bool has(uint32_t column) const { return columns_[column] != nullptr; }
  const Column& operator[](uint32_t column) {
    if (!has(column)) columns_[column] = read_(column, rows_);
    return columns_[column];
  }

  // Keeps only these of its rows, and of the columns those that are still `wanted`.
  void narrow(Selection kept, absl::FunctionRef<bool(uint32_t)> wanted) {
    if (kept.size == size()) return;
    for (uint32_t i = 0; i < columns_.size(); ++i) {
      if (has(i)) columns_[i] = wanted(i) ? take(columns_[i], kept) : nullptr;
    }
    for (size_t i = 0; i < kept.size; ++i) buffer_.rows[i] = rows_[kept[i]];
    rows_ = {buffer_.rows, kept.size};
  }

 private:
  std::vector<Column> columns_;
  Selection rows_;
  Sieve::Read read_;
  RowBuffer buffer_;
};

bool includes(const Ordinals& columns, uint32_t column) {
  return std::ranges::find(columns, column) != columns.end();
}

}  // namespace

uint32_t place_in(Ordinals& list, uint32_t column) {
  const auto place = static_cast<uint32_t>(std::ranges::find(list, column) - list.begin());
  if (place == list.size()) list.push_back(column);
  return place;
}

Expr renumbered(const Expr& filter, Ordinals& columns) {
  return filter.transform(GRAFT_CASES {
    GRAFT_CASE((index, type), InputColumn(index, type)) {
      return InputColumn(place_in(columns, index), type);
    };
  });
}

Sieve::Sieve(Ordinals given, const Exprs& filters, std::shared_ptr<const RunningFilters> running,
             Context& context)
    : given_(std::move(given)), running_(std::move(running)) {
  std::map<Ordinals, Exprs> by_columns;
  for (const Expr& filter : filters) {
    Ordinals columns;
    const Expr test = renumbered(filter, columns);
    by_columns[columns].push_back(test);
  }
  for (const auto& [columns, all] : by_columns) {
    tests_.emplace_back(columns, Interpreter(conjunction(all), context));
  }
  if (running_) {
    for (const auto& [column, filter] : running_->entries()) {
      tests_.emplace_back(Ordinals{column}, std::nullopt, filter.get());
    }
  }
  for (const uint32_t column : given_) width_ = std::max<size_t>(width_, column + 1);
  for (const Test& test : tests_) {
    for (const uint32_t column : test.columns) width_ = std::max<size_t>(width_, column + 1);
  }
}

Batch Sieve::sift(size_t count, Read read) const {
  // A plain filter is several times faster for each row, so it goes first unless it keeps far more.
  absl::InlinedVector<std::pair<float, const Test*>, 8> order;
  for (const Test& test : tests_) {
    if (const int rest = test.batches_to_rest.load(relaxed); rest > 0) {
      test.batches_to_rest.store(rest - 1, relaxed);
    } else {
      order.emplace_back((test.share.load(relaxed) - 1) * (test.running ? 1 : 2.0F), &test);
    }
  }
  std::ranges::sort(order);

  Frame frame(width_, count, read);
  RowBuffer passed;
  Selection chosen = Selection::all(count);
  const auto narrow = [&](size_t next_test) {
    frame.narrow(chosen, [&](uint32_t column) {
      return includes(given_, column) ||
             std::any_of(order.begin() + next_test, order.end(), [&](const auto& later) {
               return includes(later.second->columns, column);
             });
    });
    chosen = Selection::all(frame.size());
  };
  for (size_t next = 0; next < order.size(); ++next) {
    const Test& test = *order[next].second;
    // Picking rows out of a column is slower than decoding all of them, unless they are few.
    if (chosen.size < frame.size() / 4) narrow(next);
    Batch input{{}, frame.size()};
    for (const uint32_t column : test.columns) input.columns.push_back(frame[column]);
    const Selection kept = test.condition
                               ? test.condition->select(input, chosen, passed.rows)
                               : test.running->select(input.columns[0], chosen, passed.rows);

    const float share = static_cast<float>(kept.size) / static_cast<float>(chosen.size);
    test.share.store((test.share.load(relaxed) * 3 + share) / 4, relaxed);
    if (test.running && test.share.load(relaxed) > useful_share) {
      test.batches_to_rest.store(resting_batches, relaxed);
    }
    if (test.running) running_->count_skipped("rows", chosen.size - kept.size);
    if (kept.size == 0) return {};
    chosen = kept.size == frame.size() ? Selection::all(kept.size) : kept;
  }

  narrow(order.size());
  Batch batch{{}, frame.size()};
  for (const uint32_t column : given_) batch.columns.push_back(frame[column]);
  return batch;
}

}  // namespace graft
