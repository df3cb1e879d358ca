#include "graft/runtime/cache/staging.h"

#include <mimalloc.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "graft/algebra/data/column_builder.h"
#include "graft/runtime/cache/column_encoder.h"
#include "graft/runtime/cache/packing.h"
#include "graft/runtime/cache/segment_scanner.h"

namespace graft::cache {
namespace {

Column with_nulls(std::shared_ptr<ColumnData> piece, const ColumnData& column, Selection rows) {
  if (column.nulls) {
    uint8_t* flags = piece->allocate_nulls();
    for (size_t i = 0; i < rows.size; ++i) flags[i] = column.is_null(rows[i]) ? 1 : 0;
  }
  return piece;
}

template <class T>
Column stage_integers(const Column& plain) {
  auto piece = new_column(plain->type, plain->size);
  if (const auto range = extremes<T>(*plain)) {
    const auto clamped = [](Int128 value) {
      return static_cast<int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX));
    };
    piece->bounds = {clamped(range->first), clamped(range->second)};
  }
  const Bounds bounds = piece->bounds.value_or(Bounds{});
  piece->code_size = code_size_for(span_of(bounds), plain->type.storage());
  if (piece->code_size == 0) {
    std::copy_n(plain->slots<T>(), plain->size, piece->allocate_data<T>(plain->size));
  } else if constexpr (PackableSlot<T>) {
    piece->encoding = Encoding::packed;
    piece->base = bounds.min;
    pack<T>(*plain, *piece, piece->allocate_data<std::byte>(plain->size * piece->code_size));
  }
  return with_nulls(std::move(piece), *plain, Selection::all(plain->size));
}

// The field's rows, NULL wherever the struct is, so that its ranges are those that filters see.
Column field_of(const ColumnData& record, const Column& field, Selection rows) {
  auto masked = std::make_shared<ColumnData>(*flatten(field, rows));
  uint8_t* flags = masked->allocate_nulls();
  for (size_t i = 0; i < rows.size; ++i) {
    flags[i] = record.is_null(rows[i]) || field->is_null(rows[i]) ? 1 : 0;
  }
  return masked;
}

// A segment of this many rows gains nothing from being larger, and is not encoded again.
constexpr size_t settled_rows = size_t{1} << 22;

// Takes from the end the segments to encode again with `rows` new ones. Each that stays is over
// twice the size of the next, so there are O(log n), and a row is rewritten O(log n) times.
Segments take_small_segments(Segments& segments, size_t rows) {
  Segments taken;
  while (!segments.empty()) {
    const size_t last = segments.back()->shape.rows();
    if (last > 2 * rows || last >= settled_rows) break;
    rows += last;
    taken.insert(taken.begin(), std::move(segments.back()));
    segments.pop_back();
  }
  return taken;
}

void restage(Segments segments, size_t width, Staging& staging, Execution& execution) {
  Ordinals columns(width);
  std::iota(columns.begin(), columns.end(), 0);
  const SegmentScanner scanner(std::move(segments), std::move(columns), {});
  execution.for_each_morsel(scanner.partitions(), [&](Task& task, size_t partition) {
    scanner.read(partition, [&](const Batch& batch) {
      staging.add(task, Staging::Age::existing, batch, Selection::all(batch.size));
      return true;
    });
  });
}

}  // namespace

Staging::Stager::Stager(DataType type) {
  if (type.storage() == Storage::string) dictionary = std::make_unique<LocalDictionary>(type);
  for (const Field& field : type.fields()) fields.emplace_back(field.type);
}

Column Staging::Stager::stage(const Column& column, Selection rows) {
  if (column->type.storage() == Storage::list) {
    ColumnBuilder copy(column->type);
    for (size_t i = 0; i < rows.size; ++i) copy.append(*column, rows[i]);
    return copy.finish();
  }
  if (column->type.storage() == Storage::record) {
    auto record = new_column(column->type, rows.size);
    for (size_t i = 0; i < fields.size(); ++i) {
      const Column& field = column->children[i];
      record->children.push_back(
          column->nulls ? fields[i].stage(field_of(*column, field, rows), Selection::all(rows.size))
                        : fields[i].stage(field, rows));
    }
    return with_nulls(std::move(record), *column, rows);
  }
  return with_slot_type(column->type.storage(), [&]<class T>(T) {
    if constexpr (std::same_as<T, StringRef>) {
      auto coded = dictionary->encode(*column, rows);
      return with_nulls(coded ? coded : copy_strings(*flatten(column, rows)), *column, rows);
    } else if constexpr (RealSlot<T>) {
      return flatten(column, rows);
    } else {
      return stage_integers<T>(flatten(column, rows));
    }
  });
}

void Staging::Stager::seal() {
  if (dictionary) std::exchange(dictionary, {})->seal();
  for (Stager& field : fields) field.seal();
}

Staging::Local::Local(const Schema& schema) {
  for (const Field& field : schema) columns.emplace_back(field.type);
}

void Staging::add(const Task& task, Age age, const Batch& batch, Selection rows) {
  Local& local = locals_.of(task, schema_);
  Piece& piece = local.pieces.emplace_back(Piece{{age, task.morsel()}, {}});
  piece.columns.reserve(schema_.size());
  for (size_t i = 0; i < schema_.size(); ++i) {
    piece.columns.push_back(local.columns[i].stage(batch.columns[i], rows));
  }
  local.rows += rows.size;
}

size_t Staging::rows() const {
  size_t rows = 0;
  for (const Local* local : locals_.all()) rows += local->rows;
  return rows;
}

std::shared_ptr<const Segment> Staging::finish() {
  std::vector<Piece> pieces;
  for (Local* local : locals_.all()) {
    std::ranges::move(local->pieces, std::back_inserter(pieces));
    for (Stager& column : local->columns) column.seal();
  }
  std::ranges::stable_sort(pieces, {}, &Piece::order);

  // Column by column, so that only one is ever held twice.
  auto segment = std::make_shared<Segment>(Segment{Shape(rows())});
  segment->columns.reserve(schema_.size());
  for (size_t i = 0; i < schema_.size(); ++i) {
    std::vector<Column> column;
    column.reserve(pieces.size());
    for (Piece& piece : pieces) column.push_back(std::move(piece.columns[i]));
    segment->columns.push_back(encode_column(column, segment->shape, execution_));
  }
  for (const StoredColumn& column : segment->columns) segment->ranged.push_back(&column);
  for (size_t i = 0; i < segment->ranged.size(); ++i) {
    segment->bytes += segment->ranged[i]->bytes;
    for (const StoredColumn& field : segment->ranged[i]->fields) segment->ranged.push_back(&field);
  }
  return segment;
}

Segments with_rows_of(QueryRun& query, const Schema& schema, Segments segments) {
  Staging staging(schema, query.execution());
  query.run([&](Task& task, const Batch& batch, Selection rows) {
    staging.add(task, Staging::Age::added, batch, rows);
  });
  if (staging.rows() == 0) return segments;
  restage(take_small_segments(segments, staging.rows()), schema.size(), staging, query.execution());
  const bool is_large = staging.rows() >= settled_rows;
  segments.push_back(staging.finish());
  // Staging took several times the table's size, which is more than queries will use again.
  if (is_large) mi_collect(/*force=*/true);
  return segments;
}

}  // namespace graft::cache
