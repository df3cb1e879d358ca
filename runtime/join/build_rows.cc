#include "graft/runtime/join/build_rows.h"

#include <algorithm>
#include <cstring>

#include "graft/algebra/data/bounds.h"
#include "graft/algebra/data/column_builder.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr size_t rows_per_morsel = 8 * batch_capacity;

bool has_codes(const ColumnData& column) {
  return column.encoding == Encoding::dictionary || column.encoding == Encoding::packed;
}

bool have_same_codes(const ColumnData& a, const ColumnData& b) {
  return a.encoding == b.encoding && a.code_size == b.code_size && a.base == b.base &&
         a.dictionary == b.dictionary;
}

Column with_own_strings(const Column& column, Selection rows, Arena& arena) {
  const Column plain = flatten(column, rows);
  auto copy = new_column(column->type, rows.size);
  auto* out = copy->allocate_data<StringRef>(rows.size);
  for (size_t row = 0; row < rows.size; ++row) {
    const StringRef& text = plain->slots<StringRef>()[row];
    out[row] = text.is_inline()      ? text
               : plain->is_null(row) ? StringRef()
                                     : arena.copy(text.view());
  }
  if (plain->nulls) std::copy_n(plain->nulls, rows.size, copy->allocate_nulls());
  return copy;
}

// Into the memory of `whole`, which nobody reads yet.
void write_at(size_t row, const ColumnData& whole, Column piece) {
  if (!has_codes(whole)) piece = flatten(piece);
  const size_t width = has_codes(whole) ? whole.code_size : slot_size(whole.type.storage());
  std::memcpy(const_cast<std::byte*>(whole.slots<std::byte>()) + row * width, piece->data,
              piece->size * width);
  if (!whole.nulls) return;
  auto* nulls = const_cast<uint8_t*>(whole.nulls) + row;
  piece->nulls ? std::copy_n(piece->nulls, piece->size, nulls) : std::fill_n(nulls, piece->size, 0);
}

}  // namespace

struct BuildRows::Local {
  // A few rows must not hold on to all the text of their batches, nor to a dictionary for each.
  Column kept(size_t index, const Column& column, Selection rows) {
    if (column->type.is_nested()) {
      ColumnBuilder copy(column->type);
      for (size_t i = 0; i < rows.size; ++i) copy.append(*column, rows[i]);
      return copy.finish();
    }
    Column& dictionary = dictionaries[index];
    if (!dictionary) dictionary = column->dictionary;
    if (column->dictionary && column->dictionary == dictionary) return take(column, rows);
    if (column->type.storage() == Storage::string) return with_own_strings(column, rows, strings);
    return column->dictionary ? flatten(column, rows) : take(column, rows);
  }

  std::vector<Piece> pieces;
  std::vector<Column> dictionaries;  // the first that each column has had
  Arena strings;
};

BuildRows::BuildRows(size_t keys, const Execution& execution) : keys_(keys), locals_(execution) {}

BuildRows::~BuildRows() = default;

void BuildRows::add(const Task& task, std::span<const Column> columns, Selection rows) {
  Local& local = locals_.of(task);
  local.dictionaries.resize(columns.size());
  Batch batch{{}, rows.size};
  batch.columns.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    batch.columns.push_back(local.kept(i, columns[i], rows));
  }
  local.pieces.push_back({task.morsel(), 0, std::move(batch)});
}

void BuildRows::finish(Execution& execution) {
  for (Local* local : locals_.all()) {
    std::ranges::move(local->pieces, std::back_inserter(pieces_));
    local->pieces = {};
    strings_.adopt(local->strings);
    for (const Column& dictionary : local->dictionaries) {
      if (dictionary) strings_.adopt(dictionary);
    }
  }
  if (pieces_.empty()) return;
  std::ranges::stable_sort(pieces_, {}, &Piece::morsel);
  for (Piece& piece : pieces_) {
    piece.first_row = static_cast<uint32_t>(size_);
    size_ += piece.batch.size;
  }
  if (size_ >= UINT32_MAX) {
    throw Error("JOIN_TOO_LARGE",
                "The side of a join that is held in memory has over 4 billion rows.");
  }

  // Column by column, so that only one is ever held twice.
  for (size_t column = keys_; column < pieces_[0].batch.columns.size(); ++column) {
    Payload& payload = payload_.emplace_back();
    if (pieces_[0].batch.columns[column]->type.is_nested()) {
      std::vector<Column> parts;
      for (const Piece& piece : pieces_) parts.push_back(piece.batch.columns[column]);
      payload.values = concatenate(parts);
    } else {
      payload.values = room_for(column);
      for_each_piece(execution, [&](Task&, const Piece& piece) {
        write_at(piece.first_row, *payload.values, piece.batch.columns[column]);
      });
    }
    for (Piece& piece : pieces_) piece.batch.columns[column] = nullptr;
    if (payload.values->type.storage() == Storage::string && !has_codes(*payload.values)) {
      auto entries = std::make_shared<ColumnData>(*payload.values);
      entries->nulls = nullptr;
      payload.entries = std::move(entries);
    }
  }
  for (Piece& piece : pieces_) piece.batch.columns.resize(keys_);
}

// With codes if the pieces agree on what theirs mean, and else plain.
std::shared_ptr<ColumnData> BuildRows::room_for(size_t column) const {
  const ColumnData& first = *pieces_[0].batch.columns[column];
  auto whole = new_column(first.type, size_);
  whole->bounds = first.bounds;
  bool keeps_codes = has_codes(first);
  bool has_nulls = false;
  for (const Piece& piece : pieces_) {
    const ColumnData& part = *piece.batch.columns[column];
    keeps_codes &= have_same_codes(first, part);
    has_nulls |= part.nulls != nullptr;
    whole->bounds = bounds_of_both(whole->bounds, part.bounds);
  }
  if (keeps_codes) {
    whole->encoding = first.encoding;
    whole->code_size = first.code_size;
    whole->base = first.base;
    whole->dictionary = first.dictionary;
  } else if (first.type.storage() == Storage::string) {
    whole->owners.push_back(strings_.owner());
  }
  const size_t width = keeps_codes ? first.code_size : slot_size(first.type.storage());
  whole->allocate_data<std::byte>(size_ * width);
  if (has_nulls) whole->allocate_nulls();
  return whole;
}

void BuildRows::for_each_piece(Execution& execution,
                               absl::FunctionRef<void(Task&, const Piece&)> visit) const {
  const size_t count = pieces_.size();
  const size_t morsels = std::min(count, size_ / rows_per_morsel + 1);
  execution.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
    for (size_t i = count * morsel / morsels; i < count * (morsel + 1) / morsels; ++i) {
      visit(task, pieces_[i]);
    }
  });
}

Column BuildRows::read(size_t field, Selection rows) const {
  const auto& [values, entries] = payload_[field];
  if (!entries || !rows.rows) return take(values, rows);
  // A string is fetched only if some operator reads it.
  auto column = new_column(values->type, rows.size);
  column->encoding = Encoding::dictionary;
  column->code_size = sizeof(uint32_t);
  column->dictionary = entries;
  std::copy_n(rows.rows, rows.size, column->allocate_data<uint32_t>(rows.size));
  if (values->nulls) {
    uint8_t* nulls = column->allocate_nulls();
    uint8_t any = 0;
    for (size_t i = 0; i < rows.size; ++i) any |= nulls[i] = values->nulls[rows.rows[i]];
    if (!any) column->nulls = nullptr;
  }
  return column;
}

}  // namespace graft
