#include "graft/runtime/cache/statistics.h"

#include <algorithm>
#include <cmath>

#include "graft/algebra/data/column_builder.h"
#include "graft/runtime/rows/hash.h"

namespace graft::cache {
namespace {

double distinct_in(const Segments& segments, uint32_t column, const ColumnRange& range,
                   double values) {
  if (values == 0) return 0;
  const StoredColumn& first = segments[0]->columns[column];
  if (segments.size() == 1 && first.dictionary_size != 0) {
    return static_cast<double>(first.dictionary_size);
  }

  DistinctSketch sketch;
  for (const auto& segment : segments) sketch.merge(segment->columns[column].distinct);
  return count_distinct(sketch, range, values);
}

// Adds to the entries from `next` on, which are made if this is the first segment.
void add_usage(const StoredColumn& column, const std::string& name, std::vector<ColumnUsage>& all,
               size_t& next) {
  const size_t first = next;
  for (size_t i = 0; i < column.fields.size(); ++i) {
    add_usage(column.fields[i], name + "." + column.type.fields()[i].name, all, next);
  }
  if (column.fields.empty()) {
    if (next++ == all.size()) all.push_back({name});
    for (const std::string_view encoding : column.encodings) {
      ++all[first].encodings[std::string(encoding)];
    }
  }
  all[first].bytes += column.bytes;
}

}  // namespace

// One row at random from each of some equal stretches: none twice, and no stretch missed.
std::vector<size_t> sampled_rows(size_t rows) {
  std::vector<size_t> sampled(std::min(rows, sample_size));
  for (size_t i = 0; i < sampled.size(); ++i) {
    const size_t start = rows * i / sampled.size();
    sampled[i] = start + hash_word(hash_word(i)) % (rows * (i + 1) / sampled.size() - start);
  }
  return sampled;
}

double count_distinct(const DistinctSketch& sketch, const ColumnRange& range, double values) {
  double most = values;
  if (range.min && range.max && range.min->type().storage() <= Storage::i64) {
    most = std::min(most, static_cast<double>(range.max->wide() - range.min->wide() + 1));
  }
  // Within the sketch's error of the most there can be, it is likely a key or a dense range.
  const double estimate = std::round(sketch.estimate());
  return estimate >= 0.95 * most ? most : estimate;
}

Column draw_sample(std::span<const Column> pieces, size_t rows) {
  ColumnBuilder sample(pieces[0]->type);
  auto piece = pieces.begin();
  for (size_t rows_before = 0; const size_t row : sampled_rows(rows)) {
    while (row - rows_before >= (*piece)->size) rows_before += (*piece++)->size;
    sample.append(**piece, row - rows_before);
  }
  return sample.finish();
}

size_t count_rows(const Segments& segments) {
  size_t rows = 0;
  for (const auto& segment : segments) rows += segment->shape.rows();
  return rows;
}

ColumnStatistics column_statistics(const Segments& segments, uint32_t column) {
  std::vector<ColumnRange> ranges;
  double nulls = 0;
  for (const auto& segment : segments) {
    ranges.push_back(segment->columns[column].zone.any);
    nulls += static_cast<double>(segment->columns[column].nulls);
  }
  const ColumnRange range = Zone::of(ranges).any;
  ColumnStatistics statistics{.min = range.min, .max = range.max, .nulls = nulls};
  if (segments.empty() || !segments[0]->columns[column].type.is_nested()) {
    const double values = static_cast<double>(count_rows(segments)) - nulls;
    statistics.distinct = distinct_in(segments, column, range, values);
  }
  return statistics;
}

Column column_sample(const Segments& segments, uint32_t column) {
  if (segments.empty()) return nullptr;
  if (segments.size() == 1 && segments[0]->columns[column].sample) {
    return segments[0]->columns[column].sample;
  }
  const DataType type = segments[0]->columns[column].type;
  ColumnBuilder sample(type);
  Column batch;
  size_t batch_end = 0;
  auto segment = segments.begin();
  size_t rows_before = 0;
  for (const size_t row : sampled_rows(count_rows(segments))) {
    while (row - rows_before >= (*segment)->shape.rows()) rows_before += (*segment++)->shape.rows();
    const size_t local = row - rows_before;
    if (row >= batch_end) {
      batch = (*segment)->columns[column].batch(local / batch_capacity, type);
      batch_end = row - local % batch_capacity + batch->size;
    }
    sample.append(*batch, local % batch_capacity);
  }
  return sample.finish();
}

std::vector<ColumnUsage> column_usage(const Segments& segments, const Schema& schema) {
  std::vector<ColumnUsage> all;
  for (const auto& segment : segments) {
    size_t next = 0;
    for (size_t i = 0; i < schema.size(); ++i) {
      add_usage(segment->columns[i], schema[i].name, all, next);
    }
  }
  return all;
}

}  // namespace graft::cache
