#include "graft/runtime/cache/gathering.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "graft/algebra/data/column_builder.h"
#include "graft/runtime/cache/statistics.h"
#include "graft/runtime/per_worker.h"

namespace graft::cache {
namespace {

constexpr size_t longest_sampled_text = 256;

// The figures of one column, over some of its rows.
struct Tally {
  template <class T>
  void add(const ColumnData& plain) {
    const T* least = nullptr;
    const T* greatest = nullptr;
    for (size_t row = 0; row < plain.size; ++row) {
      if (plain.nulls && plain.nulls[row]) continue;
      const T& slot = plain.slots<T>()[row];
      ++values;
      distinct.add(slot);
      if constexpr (std::same_as<T, StringRef>) {
        bytes += slot.size();
        max_length = std::max<uint64_t>(max_length, slot.size());
      } else {
        if (!least || compare_slots(slot, *least) < 0) least = &slot;
        if (!greatest || compare_slots(slot, *greatest) > 0) greatest = &slot;
      }
    }
    if (least) widen({slot_value(plain.type, *least), slot_value(plain.type, *greatest)});
  }

  void widen(const ColumnRange& other) {
    if (other.min && (!range.min || compare(*other.min, *range.min) < 0)) range.min = other.min;
    if (other.max && (!range.max || compare(*other.max, *range.max) > 0)) range.max = other.max;
  }

  void merge(const Tally& other) {
    values += other.values;
    distinct.merge(other.distinct);
    widen(other.range);
    bytes += other.bytes;
    max_length = std::max(max_length, other.max_length);
  }

  AnalyzedColumn finish(DataType type, uint64_t rows) const {
    AnalyzedColumn column{{.min = range.min,
                           .max = range.max,
                           .distinct = count_distinct(distinct, range, static_cast<double>(values)),
                           .nulls = static_cast<double>(rows - values)}};
    const bool is_text = type.storage() == Storage::string;
    column.max_length = is_text ? max_length : slot_size(type.storage());
    column.average_length =
        is_text && values > 0 ? (bytes + values - 1) / values : column.max_length;
    return column;
  }

  uint64_t values = 0;
  DistinctSketch distinct;
  ColumnRange range;
  uint64_t bytes = 0;
  uint64_t max_length = 0;
};

Value sampled_value(const Column& column, size_t row) {
  if (column->type.storage() != Storage::string || column->is_null(row))
    return value_at(column, row);
  const auto slot = slot_at<StringRef>(*column, row);
  const std::string_view text = slot.view();
  size_t size = std::min(text.size(), longest_sampled_text);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return Value::of_bytes(column->type, std::string(text.substr(0, size)));
}

// Each row draws a lot by its place, and those with the lowest are the sample. So it is the same
// however the rows are shared out among threads.
struct Drawn {
  uint64_t lot;
  std::pair<uint64_t, uint64_t> place;  // the morsel, and the row in it
  std::vector<Value> values{};
};

struct Gatherer {
  explicit Gatherer(size_t columns) : tallies(columns) {}

  void add(const Task& task, const Batch& batch, Selection selection) {
    rows += selection.size;
    if (tallies.empty()) return;
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Column plain = flatten(batch.columns[i], selection);
      with_slot_type(plain->type.storage(), [&]<class T>(T) { tallies[i].add<T>(*plain); });
    }
    if (place.first != task.morsel()) place = {task.morsel(), 0};
    const uint64_t seed = hash_word(place.first);
    for (size_t i = 0; i < selection.size; ++i, ++place.second) {
      const uint64_t lot = hash_word(hash_word(place.second, seed));
      if (sample.size() < sample_size || lot < sample.front().lot) draw(lot, batch, selection[i]);
    }
  }

  void draw(uint64_t lot, const Batch& batch, size_t row) {
    if (sample.size() == sample_size) {
      std::ranges::pop_heap(sample, {}, &Drawn::lot);
      sample.pop_back();
    }
    Drawn& drawn = sample.emplace_back(lot, place);
    drawn.values.reserve(batch.columns.size());
    for (const Column& column : batch.columns) drawn.values.push_back(sampled_value(column, row));
    std::ranges::push_heap(sample, {}, &Drawn::lot);
  }

  uint64_t rows = 0;
  std::vector<Tally> tallies;
  std::vector<Drawn> sample;  // a heap, with the highest lot first
  std::pair<uint64_t, uint64_t> place;
};

}  // namespace

Gathered gather_statistics(QueryRun& query, const std::vector<DataType>& types) {
  PerWorker<Gatherer> gatherers(query.execution());
  query.run([&](Task& task, const Batch& batch, Selection rows) {
    gatherers.of(task, types.size()).add(task, batch, rows);
  });

  Gatherer all(types.size());
  for (Gatherer* part : gatherers.all()) {
    all.rows += part->rows;
    for (size_t i = 0; i < types.size(); ++i) all.tallies[i].merge(part->tallies[i]);
    std::ranges::move(part->sample, std::back_inserter(all.sample));
  }
  std::ranges::sort(all.sample, {}, &Drawn::lot);
  all.sample.resize(std::min(all.sample.size(), sample_size));
  std::ranges::sort(all.sample, {}, &Drawn::place);

  Gathered result{all.rows};
  for (size_t i = 0; i < types.size(); ++i) {
    ColumnBuilder sample(types[i]);
    for (const Drawn& row : all.sample) sample.append(row.values[i]);
    result.columns.push_back(all.tallies[i].finish(types[i], all.rows));
    result.columns.back().sample = sample.finish();
  }
  return result;
}

}  // namespace graft::cache
