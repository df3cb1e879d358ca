#include "graft/runtime/rows/row_format.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "graft/runtime/rows/key_encoding.h"
#include "graft/runtime/rows/slots.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

bool is_held_as_string(DataType type) { return type.storage() >= Storage::string; }

Column read_nested(DataType type, States values) {
  ColumnBuilder builder(type);
  for (size_t i = 0; i < values.size(); ++i) {
    const auto encoded = load<StringRef>(values[i]);
    std::string_view bytes = encoded.view();
    bytes.empty() ? builder.append_null() : decode_key(bytes, builder);
  }
  return builder.finish();
}

}  // namespace

RowFormat::RowFormat(const Schema& fields, Use use) : use_(use) {
  for (const Field& field : fields) fields_.push_back({field.type, field.nullable});
  const auto claim = [&](size_t bytes) { return (size_ += bytes) - bytes; };
  for (Place& place : fields_) {
    if (place.nullable) place.flag_offset = claim(1);
    place.size =
        is_held_as_string(place.type) ? sizeof(StringRef) : slot_size(place.type.storage());
    if (!is_held_as_string(place.type)) place.offset = claim(place.size);
  }
  strings_offset_ = size_ = (size_ + 7) / 8 * 8;
  for (Place& place : fields_) {
    if (is_held_as_string(place.type)) place.offset = claim(place.size);
  }
}

void RowFormat::write(std::span<const Column> columns, Selection rows, std::byte* out,
                      Arena& scratch) const {
  if (strings_offset_ != 0) std::memset(out, 0, rows.size * size_);
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Place& place = fields_[i];
    const ColumnData& column = *columns[i];
    if (place.type.is_nested()) {
      write_nested(place, column, rows, out, scratch);
    } else {
      write_scalars(place, column, rows, out);
    }
    if (column.nulls) write_nulls(place, column, rows, out);
  }
}

void RowFormat::write_scalars(const Place& place, const ColumnData& column, Selection rows,
                              std::byte* out) const {
  std::byte* first = out + place.offset;
  const size_t stride = size_;
  with_slot_type(place.type.storage(), [&]<class T>(T) {
    with_slot_reader<T>(column, [&](auto slot_at) {
      for_each_row(rows, [=](size_t i, size_t row) { store(first + i * stride, slot_at(row)); });
    });
    if constexpr (std::floating_point<T>) {
      if (use_ == Use::payload) return;
      for (size_t i = 0; i < rows.size; ++i) {
        store(first + i * stride, normalized(load<T>(first + i * stride)));
      }
    }
  });
}

void RowFormat::write_nested(const Place& place, const ColumnData& column, Selection rows,
                             std::byte* out, Arena& scratch) const {
  std::string encoded;
  for (size_t i = 0; i < rows.size; ++i) {
    encoded.clear();
    encode_key(column, rows[i], {.normalize = use_ != Use::payload}, encoded);
    store(out + i * size_ + place.offset, scratch.copy(encoded));
  }
}

void RowFormat::write_nulls(const Place& place, const ColumnData& column, Selection rows,
                            std::byte* out) const {
  for (size_t i = 0; i < rows.size; ++i) {
    if (!column.is_null(rows[i])) continue;
    std::byte* row = out + i * size_;
    std::memset(row + place.offset, 0, place.size);
    if (place.nullable) {
      row[place.flag_offset] = std::byte{1};
    } else if (use_ != Use::join_key) {
      throw internal_error("A column that the plan marks as never NULL holds a NULL.");
    }
  }
}

Column RowFormat::read(size_t field, States rows, const Owner& strings) const {
  const Place& place = fields_[field];
  const States values{rows.groups, rows.offset + place.offset};
  if (place.type.is_nested()) return read_nested(place.type, values);

  auto column = new_column(place.type, rows.size());
  with_slot_type(place.type.storage(), [&]<class T>(T) {
    T* slots = column->allocate_data<T>(values.size());
    for (size_t i = 0; i < values.size(); ++i) slots[i] = load<T>(values[i]);
  });
  if (is_held_as_string(place.type)) column->owners.push_back(strings);
  if (place.nullable) {
    const States flags{rows.groups, rows.offset + place.flag_offset};
    uint8_t* nulls = column->allocate_nulls();
    uint8_t any = 0;
    for (size_t i = 0; i < flags.size(); ++i) any |= nulls[i] = load<uint8_t>(flags[i]);
    if (!any) column->nulls = nullptr;
  }
  return column;
}

void RowFormat::hash(const std::byte* rows, size_t count, uint64_t* hashes) const {
  const size_t stride = size_;
  if (is_one_word()) {
    for (size_t i = 0; i < count; ++i) hashes[i] = hash_word(load<uint64_t>(rows + i * 8));
    return;
  }
  std::fill_n(hashes, count, 0);
  for (size_t at = 0; at < strings_offset_; at += 8) {
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = hash_word(load<uint64_t>(rows + i * stride + at), hashes[i]);
    }
  }
  for (size_t at = strings_offset_; at < stride; at += sizeof(StringRef)) {
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = hash_string(load<StringRef>(rows + i * stride + at), hashes[i]);
    }
  }
}

void RowBatch::write(std::span<const Column> columns, Selection rows) {
  size_ = rows.size;
  if (size_ > capacity_) {
    capacity_ = std::bit_ceil(size_);
    bytes_ = allocate<std::byte>(capacity_ * format_.size());
    hashes_ = allocate<uint64_t>(capacity_);
  }
  if (!nested_.blocks().empty()) nested_ = {};
  format_.write(columns, rows, bytes_.get(), nested_);
}

void RowBatch::hash() { format_.hash(data(), size_, hashes_.get()); }

}  // namespace graft
