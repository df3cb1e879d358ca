// New columns from the rows of others: take, flatten, slice and concatenate.

#include <algorithm>
#include <cstring>

#include "graft/algebra/data/bounds.h"
#include "graft/algebra/data/column.h"
#include "graft/algebra/data/slots.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

template <class T, class Read>
void gather(Selection rows, T* __restrict out, Read read) {
  if (rows.rows) {
#pragma GCC unroll 4
    for (size_t i = 0; i < rows.size; ++i) out[i] = read(rows.rows[i]);
  } else {
    for (size_t i = 0; i < rows.size; ++i) out[i] = read(i);
  }
}

template <class T>
void gather(Selection rows, T* out, const T* slots) {
  gather(rows, out, [slots](size_t row) { return slots[row]; });
}

template <class T>
void decode(const ColumnData& column, Selection rows, T* out) {
  switch (column.encoding) {
    case Encoding::plain:
      return gather(rows, out, column.slots<T>());
    case Encoding::constant:
      std::fill_n(out, rows.size, *column.slots<T>());
      return;
    case Encoding::dictionary:
      return with_codes(column, [&, values = column.dictionary->slots<T>()](const auto* codes) {
        gather(rows, out, [=](size_t row) { return values[codes[row]]; });
      });
    case Encoding::packed:
      if constexpr (PackableSlot<T>) {
        with_codes(column, [&, base = column.base](const auto* codes) {
          gather(rows, out, [=](size_t row) { return unpack<T>(base, codes[row]); });
        });
      }
  }
}

void decode_nulls(const ColumnData& column, Selection rows, uint8_t* out) {
  if (column.nulls && column.encoding != Encoding::constant) return gather(rows, out, column.nulls);
  std::memset(out, column.is_null(0) ? 1 : 0, rows.size);
}

// Called last, while the flags' owner is the newest.
void take_nulls(const ColumnData& column, Selection rows, ColumnData& result) {
  if (!column.nulls) return;
  uint8_t* flags = result.allocate_nulls();
  decode_nulls(column, rows, flags);
  if (!std::memchr(flags, 1, rows.size)) {
    result.nulls = nullptr;
    result.owners.pop_back();
  }
}

// With the same type, encoding and bounds, but no rows yet.
std::shared_ptr<ColumnData> new_like(const ColumnData& column, size_t size) {
  auto result = new_column(column.type, size);
  result->encoding = column.encoding;
  result->code_size = column.code_size;
  result->base = column.base;
  result->bounds = column.bounds;
  result->dictionary = column.dictionary;
  return result;
}

bool has_codes(const ColumnData& column) {
  return column.encoding == Encoding::dictionary || column.encoding == Encoding::packed;
}

Column take_nested(const Column& column, Selection rows) {
  auto result = new_column(column->type, rows.size);
  if (column->type.storage() == Storage::list) {
    gather(rows, result->allocate_data<ListRange>(rows.size), column->slots<ListRange>());
    result->children = column->children;
  } else {
    result->children.reserve(column->children.size());
    for (const Column& field : column->children) result->children.push_back(take(field, rows));
  }
  take_nulls(*column, rows, *result);
  return result;
}

// Pieces often share one child column, so only the elements in use are copied.
void concatenate_lists(std::span<const Column> pieces, ColumnData& result) {
  auto* out = result.allocate_data<ListRange>(result.size);
  std::vector<Column> elements;
  std::vector<uint32_t> rows;
  size_t total = 0;
  for (const Column& piece : pieces) {
    rows.clear();
    for (size_t row = 0; row < piece->size; ++row) {
      const ListRange range = piece->is_null(row) ? ListRange{} : piece->slots<ListRange>()[row];
      *out++ = {static_cast<uint32_t>(total), range.size};
      if ((total += range.size) > UINT32_MAX) {
        throw Error("COLLECTION_SIZE_LIMIT_EXCEEDED",
                    "A column's arrays or maps have more than 4,294,967,295 elements in all.");
      }
      for (uint32_t i = 0; i < range.size; ++i) rows.push_back(range.offset + i);
    }
    elements.push_back(take(piece->children[0], {rows.data(), rows.size()}));
  }
  result.children = {concatenate(elements)};
}

// Shares the bytes if they lie in few places, and copies them otherwise. An operator that keeps
// merging new rows into its best ones thus lets go of the old.
void keep_strings(std::span<const Column> pieces, StringRef* strings, ColumnData& result) {
  constexpr size_t max_owners = 10;
  const size_t own = result.owners.size();
  for (const Column& piece : pieces) {
    result.share_strings(piece);
    if (result.owners.size() > max_owners) break;
  }
  if (result.owners.size() <= max_owners) return;

  result.owners.resize(own);
  Arena arena;
  for (size_t row = 0; row < result.size; ++row) {
    if (strings[row].is_inline()) continue;
    strings[row] = result.is_null(row) ? StringRef() : arena.copy(strings[row].view());
  }
  result.share_strings(arena);
}

}  // namespace

Column take(const Column& column, Selection rows) {
  if (!rows.rows || column->encoding == Encoding::constant) return slice(column, 0, rows.size);
  if (!has_codes(*column)) return flatten(column, rows);
  auto result = new_like(*column, rows.size);
  with_codes(*column, [&]<class Code>(const Code* codes) {
    gather(rows, result->allocate_data<Code>(rows.size), codes);
  });
  take_nulls(*column, rows, *result);
  return result;
}

Column flatten(const Column& column, Selection rows) {
  if (!rows.rows && column->encoding == Encoding::plain) return slice(column, 0, rows.size);
  if (column->type.is_nested()) return take_nested(column, rows);
  auto result = new_column(column->type, rows.size);
  result->bounds = column->bounds;
  with_slot_type(column->type.storage(), [&]<class T>(T) {
    decode(*column, rows, result->allocate_data<T>(rows.size));
    if constexpr (std::same_as<T, StringRef>) result->share_strings(column);
  });
  take_nulls(*column, rows, *result);
  return result;
}

Column slice(const Column& column, size_t offset, size_t size) {
  if (offset == 0 && size == column->size) return column;
  if (column->encoding == Encoding::constant) offset = 0;
  const Storage storage = column->type.storage();
  const size_t width = has_codes(*column) ? column->code_size : slot_size(storage);

  auto result = new_like(*column, size);
  if (column->data) result->data = column->slots<std::byte>() + offset * width;
  if (column->nulls) result->nulls = column->nulls + offset;
  for (const Column& child : column->children) {
    result->children.push_back(storage == Storage::record ? slice(child, offset, size) : child);
  }
  constexpr size_t max_copied_owners = 12;
  if (column->owners.size() > max_copied_owners) {
    result->owners = {column};
    return result;
  }
  // The owners of slots and flags go on pointing at them, which is how share_strings() knows them.
  result->owners.reserve(column->owners.size());
  for (const Owner& owner : column->owners) {
    const void* target = owner.get();
    if (target == column->data) target = result->data;
    if (owner.get() == column->nulls) target = result->nulls;
    result->owners.emplace_back(owner, target);
  }
  return result;
}

Column concatenate(std::span<const Column> pieces) {
  if (pieces.size() == 1) return flatten(pieces[0]);
  const DataType type = pieces[0]->type;
  auto result = new_column(type, 0);
  result->bounds = pieces[0]->bounds;
  for (const Column& piece : pieces) {
    result->size += piece->size;
    result->bounds = bounds_of_both(result->bounds, piece->bounds);
  }

  if (std::ranges::any_of(pieces, [](const Column& piece) { return piece->nulls != nullptr; })) {
    uint8_t* out = result->allocate_nulls();
    for (const Column& piece : pieces) {
      decode_nulls(*piece, Selection::all(piece->size), out);
      out += piece->size;
    }
  }

  if (type.storage() == Storage::list) {
    concatenate_lists(pieces, *result);
  } else if (type.storage() == Storage::record) {
    for (size_t field = 0; field < type.fields().size(); ++field) {
      std::vector<Column> parts;
      parts.reserve(pieces.size());
      for (const Column& piece : pieces) parts.push_back(piece->children[field]);
      result->children.push_back(concatenate(parts));
    }
  } else {
    with_slot_type(type.storage(), [&]<class T>(T) {
      T* const slots = result->allocate_data<T>(result->size);
      T* out = slots;
      for (const Column& piece : pieces) {
        decode(*piece, Selection::all(piece->size), out);
        out += piece->size;
      }
      if constexpr (std::same_as<T, StringRef>) keep_strings(pieces, slots, *result);
    });
  }
  return result;
}

Batch take(const Batch& batch, Selection rows) {
  Batch result{.size = rows.size};
  result.columns.reserve(batch.columns.size());
  for (const Column& column : batch.columns) result.columns.push_back(take(column, rows));
  return result;
}

}  // namespace graft
