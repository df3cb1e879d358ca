#pragma once

// Loops that measure and copy the slots of plain scalar columns.

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "graft/algebra/data/slots.h"

namespace graft::cache {

// Calls visit(slot) for each row that is not NULL.
template <class T, class Visit>
void for_each_value(const ColumnData& plain, Visit visit) {
  const std::span<const T> slots(plain.slots<T>(), plain.size);
  if (!plain.nulls) {
    for (const T& slot : slots) visit(slot);
    return;
  }
  for (size_t row = 0; row < slots.size(); ++row) {
    if (!plain.nulls[row]) visit(slots[row]);
  }
}

// The least and the greatest value, unless all are NULL.
template <class T>
std::optional<std::pair<T, T>> extremes(const ColumnData& plain) {
  size_t first = 0;
  while (first < plain.size && plain.is_null(first)) ++first;
  if (first == plain.size) return std::nullopt;
  T min = plain.slots<T>()[first];
  T max = min;
  for_each_value<T>(plain, [&](const T& slot) {
    if constexpr (RealSlot<T>) {
      if (compare_slots(slot, min) < 0) min = slot;
      if (compare_slots(slot, max) > 0) max = slot;
    } else {
      min = slot < min ? slot : min;
      max = slot > max ? slot : max;
    }
  });
  return std::pair(min, max);
}

inline uint64_t span_of(Bounds bounds) {
  return static_cast<uint64_t>(bounds.max) - static_cast<uint64_t>(bounds.min);
}

// The fewest bytes that hold codes up to `span`; 0 if that is no fewer than a slot has.
inline uint8_t code_size_for(uint64_t span, Storage storage) {
  for (const uint8_t size : {1, 2, 4}) {
    if (span >> (8 * size) == 0)
      return storage <= Storage::i64 && size < slot_size(storage) ? size : 0;
  }
  return 0;
}

// Fills `out` with the codes of `packed`, which has its code size and base. NULLs get the code 0.
template <PackableSlot T>
void pack(const ColumnData& plain, const ColumnData& packed, void* out) {
  with_codes(packed, [&]<class Code>(const Code*) {
    Code* __restrict codes = static_cast<Code*>(out);
    const T* slots = plain.slots<T>();
    const uint8_t* nulls = plain.nulls;
    const size_t size = plain.size;
    const auto base = static_cast<Code>(packed.base);
    for (size_t row = 0; row < size; ++row) codes[row] = static_cast<Code>(slots[row]) - base;
    if (!nulls) return;
    for (size_t row = 0; row < size; ++row) codes[row] = nulls[row] ? 0 : codes[row];
  });
}

// The bytes of the strings that are not held inline.
inline size_t bytes_outside(const ColumnData& plain) {
  size_t bytes = 0;
  for_each_value<StringRef>(
      plain, [&](const StringRef& text) { bytes += text.is_inline() ? 0 : text.size(); });
  return bytes;
}

// Of a column in any encoding, without its dictionary.
inline size_t bytes_of(const ColumnData& column) {
  const size_t width = column.code_size != 0 ? column.code_size : slot_size(column.type.storage());
  size_t bytes = sizeof column + column.size * (width + (column.nulls ? 1 : 0));
  if (column.type.storage() == Storage::string && column.encoding == Encoding::plain) {
    bytes += bytes_outside(column);
  }
  for (const Column& child : column.children) bytes += bytes_of(*child);
  return bytes;
}

// Lays the bytes that are not inline end to end, in the order of the rows.
inline void copy_strings(const ColumnData& plain, StringRef* out, char* bytes) {
  for (size_t row = 0; row < plain.size; ++row) {
    const StringRef text = plain.is_null(row) ? StringRef() : plain.slots<StringRef>()[row];
    if (text.is_inline()) {
      out[row] = text;
      continue;
    }
    std::memcpy(bytes, text.data(), text.size());
    out[row] = StringRef({bytes, text.size()});
    bytes += text.size();
  }
}

// A copy that holds on to nothing of `plain`, and has no null flags.
inline std::shared_ptr<ColumnData> copy_strings(const ColumnData& plain) {
  auto copy = new_column(plain.type, plain.size);
  auto bytes = allocate<char>(bytes_outside(plain));
  copy_strings(plain, copy->allocate_data<StringRef>(plain.size), bytes.get());
  copy->owners.push_back(std::move(bytes));
  return copy;
}

}  // namespace graft::cache
