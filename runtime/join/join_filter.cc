#include "graft/runtime/join/join_filter.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "graft/algebra/algebra.h"
#include "graft/runtime/join/key_bitmap.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/operators/scan_filters.h"
#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

// A bitmap may always have 1 MiB, and beyond that 16 bytes for each value.
constexpr uint64_t free_bitmap_bits = uint64_t{1} << 23;
constexpr uint64_t bitmap_bits_per_value = 128;
constexpr size_t bloom_values_per_word = 4;
constexpr size_t rows_per_morsel = 16 * batch_capacity;
constexpr size_t max_listed_values = 100;
// A wider range is taken to have a match, so that asking costs less than reading its rows.
constexpr uint64_t max_searched_bits = 16 * batch_capacity;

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
  explicit FilterUse(const JoinFilter& filter) : filter_(filter) {}

  bool resting() { return batches_to_skip_ != 0 && batches_to_skip_-- != 0; }

  Selection select(const Rows& values, Selection rows) {
    Selection kept = filter_.select(values.batch.columns[0], values.selection, out_.rows);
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
  size_t seen_ = 0;
  size_t kept_ = 0;
  size_t idle_trials_ = 0;  // in a row
  size_t batches_to_skip_ = 0;
  RowBuffer out_;
};

// Whether sources can be told of values as literals. They differ on NaN and -0.0.
bool has_plain_order(DataType type) {
  return (type.is_numeric() && !type.is_floating()) || type.is_datetime() ||
         type.is(TypeId::string);
}

bool is_before(const Value& a, const Value& b) { return compare(a, b) < 0; }

std::vector<Value> distinct_values(std::span<const Column> pieces) {
  std::vector<Value> values;
  for (const Column& piece : pieces) {
    for (size_t row = 0; row < piece->size; ++row) values.push_back(value_at(piece, row));
  }
  std::ranges::sort(values, is_before);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

// The column that `value` is, or that it only makes a wider integer of. Else null.
const AttributeNode* tested_column(const Expr& value) {
  const auto* cast = value.as(Cast);
  if (!cast) return value.as(Attribute);
  const DataType from = type_of(cast->child);
  const bool widens =
      from.is_integral() && cast->type.is_integral() && from.storage() <= cast->type.storage();
  return widens ? cast->child.as(Attribute) : nullptr;
}

}  // namespace

JoinFilter::JoinFilter(DataType type, const Execution& execution)
    : type_(type),
      format_({{"", type, false}}, RowFormat::Use::join_key),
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
  bounds_ = all.bounds;
  if (all.rows <= max_listed_values && has_plain_order(type_))
    listed_ = distinct_values(all.pieces);
  const uint64_t span = static_cast<uint64_t>(bounds_.max) - static_cast<uint64_t>(bounds_.min);
  exact_ = integers_ && span < free_bitmap_bits + bitmap_bits_per_value * all.rows;
  size_ = exact_ ? span + 1 : std::bit_ceil(all.rows / bloom_values_per_word + 1);
  // A bitmap has a clear bit past its end, for all the values that are out of range.
  const size_t words = exact_ ? size_ / 64 + 1 : size_;
  words_ = allocate<uint64_t>(words);
  std::fill_n(words_.get(), words, 0);

  const size_t morsels = all.rows / rows_per_morsel + 1;
  execution.for_each_morsel(morsels, [&](Task&, size_t morsel) {
    const size_t count = all.pieces.size();
    for (size_t i = count * morsel / morsels; i < count * (morsel + 1) / morsels; ++i) {
      insert(all.pieces[i]);
    }
  });
  has_gaps_ = !exact_ || all.rows < size_ ||
              std::transform_reduce(words_.get(), words_.get() + words, uint64_t{0}, std::plus(),
                                    std::popcount<uint64_t>) < size_;
}

void JoinFilter::insert(const Column& values) {
  uint64_t* words = words_.get();
  const auto insert_hash = [&](uint64_t hash) {
    set_bits(words[bloom_word(hash, size_)], bloom_bits(hash));
  };
  if (!integers_) {
    RowBatch keys(format_);
    keys.write({&values, 1}, Selection::all(values->size));
    keys.hash();
    std::for_each_n(keys.hashes(), keys.size(), insert_hash);
    return;
  }
  with_integer_reader(*values, [&, min = static_cast<uint64_t>(bounds_.min)](auto value_at) {
    const auto word_at = [=](size_t row) { return static_cast<uint64_t>(int64_t{value_at(row)}); };
    if (!exact_) {
      for (size_t row = 0; row < values->size; ++row) insert_hash(hash_word(word_at(row)));
      return;
    }
    // Neighbouring keys go in together, as an atomic write is slow.
    uint64_t bits = 0;
    for (size_t row = 0; row < values->size; ++row) {
      const uint64_t bit = word_at(row) - min;
      bits |= uint64_t{1} << (bit % 64);
      if (row + 1 == values->size || (word_at(row + 1) - min) / 64 != bit / 64) {
        set_bits(words[bit / 64], std::exchange(bits, 0));
      }
    }
  });
}

Selection JoinFilter::select(const Column& values, Selection rows, uint32_t* out) const {
  const uint64_t* words = words_.get();
  if (exact_) return KeyBitmap{words, bounds_, has_gaps_}.select(*values, rows, out);
  const uint64_t size = size_;
  const auto keep_if = [&values, rows, out](auto test) {
    size_t kept = 0;
    for_each_row(rows, [&](size_t i, size_t row) {
      out[kept] = static_cast<uint32_t>(row);
      kept += test(i, row);
    });
    return without_nulls(*values, {out, kept}, out);
  };
  const auto has_hash = [=](uint64_t hash) {
    return (~words[bloom_word(hash, size)] & bloom_bits(hash)) == 0;
  };
  if (!integers_) {
    RowBatch keys(format_);
    keys.write({&values, 1}, rows);
    keys.hash();
    return keep_if([=, hashes = keys.hashes()](size_t i, size_t) { return has_hash(hashes[i]); });
  }
  return with_integer_reader(*values, [&](auto value_at) {
    return keep_if([=](size_t, size_t row) {
      return has_hash(hash_word(static_cast<uint64_t>(int64_t{value_at(row)})));
    });
  });
}

bool JoinFilter::has_bit_between(int64_t min, int64_t max) const {
  const auto first = static_cast<uint64_t>(min - bounds_.min);
  const auto last = static_cast<uint64_t>(max - bounds_.min);
  if (last - first > max_searched_bits) return true;
  for (uint64_t word = first / 64; word <= last / 64; ++word) {
    uint64_t bits = words_.get()[word];
    if (word == first / 64) bits &= UINT64_MAX << (first % 64);
    if (word == last / 64) bits &= UINT64_MAX >> (63 - last % 64);
    if (bits != 0) return true;
  }
  return false;
}

bool JoinFilter::may_match(const ColumnRange& range) const {
  if (!range.may_have_values) return false;
  if (integers_) {
    const int64_t min = range.min ? std::max(range.min->integer(), bounds_.min) : bounds_.min;
    const int64_t max = range.max ? std::min(range.max->integer(), bounds_.max) : bounds_.max;
    if (min > max) return false;
    if (exact_) return has_bit_between(min, max);
    return !listed_ || std::ranges::any_of(*listed_, [&](const Value& value) {
      return min <= value.integer() && value.integer() <= max;
    });
  }
  if (!listed_) return true;
  const auto next =
      range.min ? std::ranges::lower_bound(*listed_, *range.min, is_before) : listed_->begin();
  return next != listed_->end() && !(range.max && is_before(*range.max, *next));
}

Exprs JoinFilter::conditions(const Expr& column) const {
  const DataType type = type_of(column);
  if (!has_plain_order(type)) return {};
  Exprs literals;
  if (!integers_) {
    if (!listed_ || listed_->empty()) return {};
    for (const Value& value : *listed_) literals.push_back(Literal(value));
    return {In(column, literals)};
  }
  const int64_t most = INT64_MAX >> (64 - 8 * slot_size(type.storage()));
  const int64_t min = std::max(bounds_.min, -most - 1);
  const int64_t max = std::min(bounds_.max, most);
  if (min > max) return {};
  const auto literal = [&](int64_t value) { return Literal(Value::of_integer(type, value)); };
  Exprs tests{GreaterThanOrEqual(column, literal(min)), LessThanOrEqual(column, literal(max))};
  if (!listed_) return tests;
  for (const Value& value : *listed_) {
    if (min <= value.integer() && value.integer() <= max)
      literals.push_back(literal(value.integer()));
  }
  // The range stays for sources that take no list, and says it all if there are no gaps.
  if (!literals.empty() && std::ssize(literals) <= Int128{max} - min)
    tests.push_back(In(column, literals));
  return tests;
}

// RunJoinFilter: drops the rows whose key is not on a join's build side, and tells the scan below.
GRAFT_RULE_TO(RunJoinFilter, Operator, .mandatory = true) {
  GRAFT_CASE((join, key, value, steady, child), JoinFilterExec(join, key, value, steady, child)) {
    auto& execution = context.get<Execution>();
    auto& filter = context.get<JoinFilters>()[{join, key}];
    if (!filter) filter = std::make_shared<JoinFilter>(type_of(value), execution);
    const AttributeNode* column = tested_column(value);
    if (column) {
      // A scan that went by a Bloom filter's range would drop some of the rows that it lets by.
      context.get<ScanFilters>().offer({column->id, [filter, steady] {
                                          return steady && !filter->is_exact() ? nullptr : filter;
                                        }});
    }
    const Projection values_of({column && value.is(Cast) ? value.as(Cast)->child : value},
                               output_of(child), context);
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
