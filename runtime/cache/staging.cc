#include "graft/runtime/cache/staging.h"

#include <algorithm>
#include <iterator>

#include "graft/algebra/data/column_builder.h"
#include "graft/runtime/cache/column_encoder.h"
#include "graft/runtime/cache/packing.h"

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

Column stage(const Column& column, Selection rows, LocalDictionary* dictionary) {
  if (column->type.is_nested()) {
    ColumnBuilder copy(column->type);
    for (size_t i = 0; i < rows.size; ++i) copy.append(*column, rows[i]);
    return copy.finish();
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

}  // namespace

Staging::Local::Local(const Schema& schema) {
  for (const Field& field : schema) {
    const bool is_string = field.type.storage() == Storage::string;
    dictionaries.push_back(is_string ? std::make_unique<LocalDictionary>(field.type) : nullptr);
  }
}

void Staging::add(const Task& task, Age age, const Batch& batch, Selection rows) {
  Local& local = locals_.of(task, schema_);
  Piece& piece = local.pieces.emplace_back(Piece{{age, task.morsel()}, {}});
  piece.columns.reserve(schema_.size());
  for (size_t i = 0; i < schema_.size(); ++i) {
    piece.columns.push_back(stage(batch.columns[i], rows, local.dictionaries[i].get()));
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
    for (const auto& dictionary : std::exchange(local->dictionaries, {})) {
      if (dictionary) dictionary->seal();
    }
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
  return segment;
}

}  // namespace graft::cache
