#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "graft/algebra/data/memory.h"
#include "graft/algebra/data/string_ref.h"
#include "graft/algebra/data/type.h"
#include "graft/algebra/data/value.h"

namespace graft {

// Some rows, by number. Those that come with a batch ascend.
struct Selection {
  const uint32_t* rows = nullptr;  // null for 0, 1, 2 and so on
  size_t size = 0;

  static Selection all(size_t size) { return {nullptr, size}; }
  uint32_t operator[](size_t i) const { return rows ? rows[i] : static_cast<uint32_t>(i); }
};

enum class Encoding : uint8_t {
  plain,       // `data` has a slot for each row
  constant,    // `data` and `nulls` have one slot, which stands for every row
  dictionary,  // `data` has a code for each row: a row number in `dictionary`
  packed,      // `data` has a code for each row: the value minus `base`. For i16, i32 and i64.
};

// The rows of a list's child column that one array or map is made of.
struct ListRange {
  uint32_t offset = 0;
  uint32_t size = 0;
};

// No stored integer of a row that is not NULL lies outside them.
struct Bounds {
  int64_t min = 0;
  int64_t max = 0;
  bool operator==(const Bounds&) const = default;
};

struct ColumnData;
using Column = std::shared_ptr<const ColumnData>;

// The values of one column for some rows. Immutable once it is shared.
//
// The slot of a NULL row is safe to read (a code in range, a valid string or range), but means
// nothing. Nested columns are always plain.
struct ColumnData {
  DataType type;
  size_t size = 0;
  Encoding encoding = Encoding::plain;
  uint8_t code_size = 0;  // 1, 2 or 4 bytes, unsigned
  const void* data = nullptr;
  const uint8_t* nulls = nullptr;  // 1 for each NULL row and 0 for the others; null if none is
  int64_t base = 0;
  std::optional<Bounds> bounds{};
  Column dictionary{};             // plain, not empty, without NULLs; may repeat values
  std::vector<Column> children{};  // a list's elements, or a record's fields
  std::vector<Owner> owners{};     // of `data`, `nulls` and the bytes of strings

  template <class T>
  const T* slots() const {
    return static_cast<const T*>(data);
  }
  bool is_null(size_t row) const {
    return nulls && nulls[encoding == Encoding::constant ? 0 : row];
  }
  uint32_t code(size_t row) const {
    if (code_size == 1) return slots<uint8_t>()[row];
    return code_size == 2 ? slots<uint16_t>()[row] : slots<uint32_t>()[row];
  }

  // For whoever builds the column: owned, uninitialized room for `count` slots or codes, and for
  // `size` null flags.
  template <class T>
  T* allocate_data(size_t count) {
    auto memory = allocate<T>(count);
    T* slots = memory.get();
    data = slots;
    owners.push_back(std::move(memory));
    return slots;
  }
  uint8_t* allocate_nulls();
  // Keeps alive what the strings of `other` point into.
  void share_strings(const Column& other);
  void share_strings(const Arena& arena);
};

// A plain column with no data yet.
std::shared_ptr<ColumnData> new_column(DataType type, size_t size);
// Constant, unless the type is nested.
Column repeat(const Value& value, size_t size);
// One row of a column, `size` times.
Column repeat(const Column& column, size_t row, size_t size);
Value value_at(const Column& column, size_t row);

// The chosen rows, in any order and any number of times. Keeps the encoding and the bounds.
Column take(const Column& column, Selection rows);
// The same, but plain. Copies nothing if it need not.
Column flatten(const Column& column, Selection rows);
inline Column flatten(const Column& column) {
  return flatten(column, Selection::all(column->size));
}
// Consecutive rows, without a copy.
Column slice(const Column& column, size_t offset, size_t size);
// Plain. There is at least one piece.
Column concatenate(std::span<const Column> pieces);

// SQL's order for rows of two columns of one type, as compare() on Values. Slow but general.
std::weak_ordering compare_rows(const ColumnData& a, size_t i, const ColumnData& b, size_t j);

// Calls `visit(T{})` with the slot type of a scalar storage.
template <class Visit>
decltype(auto) with_slot_type(Storage storage, Visit&& visit) {
  switch (storage) {
    case Storage::i8:
      return visit(int8_t{});
    case Storage::i16:
      return visit(int16_t{});
    case Storage::i32:
      return visit(int32_t{});
    case Storage::i64:
      return visit(int64_t{});
    case Storage::i128:
      return visit(Int128{});
    case Storage::f32:
      return visit(float{});
    case Storage::f64:
      return visit(double{});
    default:
      return visit(StringRef{});
  }
}

// Calls `visit(codes)` with a pointer of the right width.
template <class Visit>
decltype(auto) with_codes(const ColumnData& column, Visit&& visit) {
  if (column.code_size == 1) return visit(column.slots<uint8_t>());
  if (column.code_size == 2) return visit(column.slots<uint16_t>());
  return visit(column.slots<uint32_t>());
}

// Operators pass on at most this many rows at a time.
inline constexpr size_t batch_capacity = 4096;

// Columns of equal size. A batch with no columns still has rows.
struct Batch {
  std::vector<Column> columns;
  size_t size = 0;
};
Batch take(const Batch& batch, Selection rows);

}  // namespace graft
