#include "graft/runtime/join/join_filter.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "graft/algebra/algebra.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

// A bitmap may always have 1 MiB, and beyond that 16 bytes for each value.
constexpr uint64_t free_bitmap_bits = uint64_t{1} << 23;
constexpr uint64_t bitmap_bits_per_value = 128;
constexpr size_t bloom_values_per_word = 4;
constexpr size_t rows_per_morsel = 16 * batch_capacity;

// All of a value's bits are in one word, so a test is one load.
uint64_t bloom_word(uint64_t hash, uint64_t words) { return (hash >> 24) & (words - 1); }
uint64_t bloom_bits(uint64_t hash) {
  const auto bit = [hash](int shift) { return uint64_t{1} << (hash >> shift & 63); };
  return bit(0) | bit(6) | bit(12);
}

void set_bits(uint64_t& word, uint64_t bits) {
  const std::atomic_ref<uint64_t> shared(word);
  if ((shared.load(std::memory_order_relaxed) & bits) != bits) {
    shared.fetch_or(bits, std::memory_order_relaxed);
  }
}

// One worker's use of a filter. One that drops little is tried on only a few of the batches.
class FilterUse {
 public:
  explicit FilterUse(const JoinFilter& filter) : filter_(filter), scratch_(filter.format()) {}

  bool resting() { return batches_to_skip_ != 0 && batches_to_skip_-- != 0; }

  Selection select(const Rows& values, Selection rows) {
    Selection kept = filter_.select(values.batch.columns[0], values.selection, scratch_, out_.rows);
    kept = without_nulls(*values.batch.columns[0], kept, out_.rows);
    if (values.selection.rows != rows.rows) {
      for (size_t i = 0; i < kept.size; ++i) out_.rows[i] = rows[kept[i]];
      kept.rows = out_.rows;
    }
    seen_ += rows.size;
    kept_ += kept.size;
    if (seen_ >= 2 * batch_capacity) {
      // The rests grow slowly: in sorted rows, the ones to keep come in a run that soon ends.
      idle_trials_ = kept_ > seen_ / 8 * 7 ? idle_trials_ + 1 : 0;
      batches_to_skip_ = std::min<size_t>(idle_trials_ / 2, 32);
      seen_ = kept_ = 0;
    }
    return kept.size == rows.size ? rows : kept;
  }

 private:
  const JoinFilter& filter_;
  RowBatch scratch_;
  size_t seen_ = 0;
  size_t kept_ = 0;
  size_t idle_trials_ = 0;  // in a row
  size_t batches_to_skip_ = 0;
  RowBuffer out_;
};

}  // namespace

JoinFilter::JoinFilter(DataType type, const Execution& execution)
    : format_({{"", type, false}}, RowFormat::Use::join_key),
      integers_(is_stored_as_int64_or_less(type)),
      collected_(execution) {}

void JoinFilter::add(const Task& task, const Column& values, Selection rows) {
  RowBuffer present;
  rows = without_nulls(*values, rows, present.rows);
  if (rows.size == 0) return;
  Collected& local = collected_.of(task);
  const ColumnData& piece = *local.pieces.emplace_back(take(values, rows));
  local.rows += rows.size;
  if (!integers_) return;
  with_integer_reader(piece, [&](auto value_at) {
    auto [min, max] = local.bounds;
    for (size_t row = 0; row < piece.size; ++row) {
      min = std::min<int64_t>(min, value_at(row));
      max = std::max<int64_t>(max, value_at(row));
    }
    local.bounds = {min, max};
  });
}

void JoinFilter::finish(Execution& execution) {
  Collected all;
  for (Collected* local : collected_.all()) {
    std::ranges::move(local->pieces, std::back_inserter(all.pieces));
    all.rows += local->rows;
    all.bounds = {std::min(all.bounds.min, local->bounds.min),
                  std::max(all.bounds.max, local->bounds.max)};
  }
  min_ = static_cast<uint64_t>(all.bounds.min);
  const uint64_t span = static_cast<uint64_t>(all.bounds.max) - min_;
  exact_ = integers_ && span < free_bitmap_bits + bitmap_bits_per_value * all.rows;
  size_ = exact_ ? span + 1 : std::bit_ceil(all.rows / bloom_values_per_word + 1);
  // A bitmap has a clear bit past its end, for all the values that are out of range.
  const size_t words = exact_ ? size_ / 64 + 1 : size_;
  words_ = allocate<uint64_t>(words);
  std::fill_n(words_.get(), words, 0);

  const size_t morsels = all.rows / rows_per_morsel + 1;
  execution.for_each_morsel(morsels, [&](Task&, size_t morsel) {
    RowBatch scratch(format_);
    const size_t count = all.pieces.size();
    for (size_t i = count * morsel / morsels; i < count * (morsel + 1) / morsels; ++i) {
      insert(all.pieces[i], scratch);
    }
  });
}

void JoinFilter::insert(const Column& values, RowBatch& scratch) {
  uint64_t* words = words_.get();
  if (exact_) {
    return with_integer_reader(*values, [&](auto value_at) {
      for (size_t row = 0; row < values->size; ++row) {
        const uint64_t bit = static_cast<uint64_t>(int64_t{value_at(row)}) - min_;
        set_bits(words[bit / 64], uint64_t{1} << (bit % 64));
      }
    });
  }
  scratch.write({&values, 1}, Selection::all(values->size));
  scratch.hash();
  for (const uint64_t hash : std::span(scratch.hashes(), scratch.size())) {
    set_bits(words[bloom_word(hash, size_)], bloom_bits(hash));
  }
}

Selection JoinFilter::select(const Column& values, Selection rows, RowBatch& scratch,
                             uint32_t* out) const {
  const uint64_t* words = words_.get();
  const uint64_t size = size_;
  const auto keep_if = [rows, out](auto test) {
    size_t kept = 0;
    for_each_row(rows, [&](size_t i, size_t row) {
      out[kept] = static_cast<uint32_t>(row);
      kept += test(i, row);
    });
    return Selection{out, kept};
  };
  if (exact_) {
    return with_integer_reader(*values, [&](auto value_at) {
      return keep_if([=, min = min_](size_t, size_t row) {
        const uint64_t bit = std::min(static_cast<uint64_t>(int64_t{value_at(row)}) - min, size);
        return words[bit / 64] >> (bit % 64) & 1;
      });
    });
  }
  scratch.write({&values, 1}, rows);
  scratch.hash();
  return keep_if([=, hashes = scratch.hashes()](size_t i, size_t) {
    return (~words[bloom_word(hashes[i], size)] & bloom_bits(hashes[i])) == 0;
  });
}

GRAFT_RULE_TO(RunJoinFilter, Operator, .mandatory = true) {
  GRAFT_CASE((join, key, value, steady, child), JoinFilterExec(join, key, value, steady, child)) {
    auto& execution = context.get<Execution>();
    auto& filter = context.get<JoinFilters>()[{join, key}];
    if (!filter) filter = std::make_shared<JoinFilter>(type_of(value), execution);
    const Projection values_of({value}, output_of(child), context);
    return [filter, steady, values_of, &execution, input = execution.prepare(child)](Sink sink) {
      PerWorker<FilterUse> uses(execution);
      input([&](Task& task, const Batch& batch, Selection rows) {
        FilterUse& use = uses.of(task, *filter);
        if (steady || !use.resting()) rows = use.select(values_of(task, batch, rows), rows);
        if (rows.size != 0) sink(task, batch, rows);
      });
    };
  };
}

}  // namespace graft
