#include "graft/plugins/csv/reading/column_decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "graft/algebra/data/slots.h"
#include "graft/plugins/csv/values/plain_values.h"
#include "graft/plugins/csv/values/short_numbers.h"
#include "graft/plugins/csv/values/written_values.h"

namespace graft::csv {
namespace {

using Text = std::string_view;

// StringRef's constructor, without a loop or a call: the text is padded.
StringRef inline_string(Text text) {
  static constexpr auto masks = [] {
    std::array<std::array<uint64_t, 2>, StringRef::max_inline + 1> masks{};
    for (size_t size = 1; size < masks.size(); ++size) {
      masks[size] = masks[size - 1];
      masks[size][(size + 3) / 8] |= uint64_t{0xFF} << (size + 3) % 8 * 8;
    }
    return masks;
  }();
  const auto [head, tail] = masks[text.size()];
  return std::bit_cast<StringRef>(std::array{(words::load(text.data()) << 32 & head) | text.size(),
                                             words::load(text.data() + 4) & tail});
}

// A string that pointed into the file's text would keep all the other columns in memory.
StringRef copied_string(Text text, Arena& arena) {
  constexpr size_t piece = 32;
  char* copy = arena.allocate(text.size());
  for (size_t at = 0; at < text.size(); at += piece)
    std::memcpy(copy + at, text.data() + at, piece);
  return std::bit_cast<StringRef>(
      std::array{words::load(text.data()) << 32 | text.size(), std::bit_cast<uint64_t>(copy)});
}

}  // namespace

ColumnDecoder::ColumnDecoder(size_t cell, Spelling spelling, const CellReader& reader)
    : cell_(cell), spelling_(spelling), reader_(&reader) {}

void ColumnDecoder::start(size_t capacity) {
  column_ = new_column(spelling_.type, capacity);
  slots_ = column_->allocate_data<char>(capacity * slot_size(spelling_.type.storage()));
  nulls_ = nullptr;
  size_ = 0;
}

Column ColumnDecoder::finish() {
  column_->size = size_;
  column_->share_strings(std::exchange(strings_, {}));
  return std::move(column_);
}

void ColumnDecoder::set_null(size_t row) {
  if (!nulls_) std::fill_n(nulls_ = column_->allocate_nulls(), column_->size, 0);
  nulls_[size_ + row] = 1;
}

// `first` is a short cut for a row's cell as it is written, and `quick` one for its text.
template <class T, class Quick, class First>
[[gnu::flatten]] void ColumnDecoder::append_values(RecordReader& records,
                                                   std::vector<uint32_t>& misfits, Quick quick,
                                                   First first) {
  const Cells cells = records.cells(cell_);
  T* slots = static_cast<T*>(slots_) + size_;
  const bool may_be_null = reader_->null_looks_typed();
  for (size_t row = 0, size = records.size(); row < size; ++row) {
    if (!may_be_null && first(row, slots[row])) [[likely]]
      continue;
    const Text text = records.text_of(cells[row]);
    if (text.data() != nullptr && text != reader_->null_text()) {
      if (quick(text, slots[row])) continue;
      const auto value =
          read_spelt(text.empty() ? reader_->empty_text() : text, spelling_, *reader_);
      if (!value) misfits.push_back(row);
      if (value && !value->is_null()) {
        if constexpr (RealSlot<T>) {
          slots[row] = static_cast<T>(value->real());
        } else {
          slots[row] = static_cast<T>(value->wide());
        }
        continue;
      }
    }
    slots[row] = 0;
    set_null(row);
  }
}

template <class T, class Quick>
void ColumnDecoder::append_values(RecordReader& records, std::vector<uint32_t>& misfits,
                                  Quick quick) {
  const Cells cells = records.cells(cell_);
  append_values<T>(records, misfits, quick,
                   [&](size_t row, T& slot) { return quick(cells[row], slot); });
}

template <class T, class Convert>
void ColumnDecoder::append_numbers(RecordReader& records, std::vector<uint32_t>& misfits,
                                   Convert convert) {
  const char point = spelling_.notation == Notation::comma ? ',' : '.';
  const size_t size = records.flawed().empty() ? records.size() : 0;
  const ShortNumbers numbers(records.cells(cell_), size, point, Wanted::values);
  const auto quick = [=](Text cell, T& slot) {
    const auto number = plain_number(cell, point);
    return number && convert(*number, slot);
  };
  append_values<T>(records, misfits, quick, [&numbers, size, convert](size_t row, T& slot) {
    if (row >= size) return false;
    const ShortNumber number = numbers[row];
    return number.sign != 0 && convert({.digits = number.digits,
                                        .scale = number.scale,
                                        .is_negative = number.sign == marks::minus},
                                       slot);
  });
}

template <class T>
void ColumnDecoder::append_numbers(RecordReader& records, std::vector<uint32_t>& misfits) {
  const DataType type = spelling_.type;
  if constexpr (RealSlot<T>) {
    append_numbers<T>(records, misfits, [](PlainNumber number, T& slot) {
      const auto value = plain_real<T>(number);
      slot = value.value_or(0);
      return value.has_value();
    });
  } else if (type.is_integral()) {
    append_numbers<T>(records, misfits, [](PlainNumber number, T& slot) {
      if (number.scale != 0 || number.digits > std::numeric_limits<T>::max()) return false;
      slot = number.with_sign(static_cast<T>(number.digits));
      return true;
    });
  } else if constexpr (sizeof(T) >= sizeof(int64_t)) {
    const uint32_t scale = type.scale();
    // A longer scale would need a power beyond the table.
    const bool is_quick = scale < powers_of_ten.size();
    UInt128 limit = 1;
    for (int i = 0; i < type.precision(); ++i) limit *= 10;
    append_numbers<T>(records, misfits, [=](PlainNumber number, T& slot) {
      if (!is_quick || number.scale > scale) return false;
      const UInt128 unscaled = UInt128{number.digits} * powers_of_ten[scale - number.scale];
      if (unscaled >= limit) return false;
      slot = number.with_sign(static_cast<T>(unscaled));
      return true;
    });
  }
}

void ColumnDecoder::append_times(RecordReader& records, std::vector<uint32_t>& misfits) {
  const DataType type = spelling_.type;
  const bool is_iso = !reader_->has_pattern(type);
  if (type.is(TypeId::date)) {
    return append_values<int32_t>(records, misfits, [=](Text cell, int32_t& slot) {
      const auto day = is_iso ? plain_date(cell) : std::nullopt;
      slot = day.value_or(0);
      return day.has_value();
    });
  }
  const bool has_zone = type.is(TypeId::timestamp);
  append_values<int64_t>(records, misfits, [=, this](Text cell, int64_t& slot) {
    const auto time = is_iso ? plain_timestamp(cell) : std::nullopt;
    if (!time) return false;
    slot = has_zone && time->is_local ? reader_->instant_of(time->micros) : time->micros;
    return has_zone || time->is_local;
  });
}

void ColumnDecoder::append_strings(RecordReader& records) {
  const Cells cells = records.cells(cell_);
  StringRef* slots = static_cast<StringRef*>(slots_) + size_;
  const bool may_be_null = reader_->null_text().has_value();
  for (size_t row = 0, size = records.size(); row < size; ++row) {
    const Text text = records.text_of(cells[row]);
    if (text.data() == nullptr || (may_be_null && text == reader_->null_text())) {
      slots[row] = {};
      set_null(row);
    } else if (text.empty()) {
      slots[row] = strings_.copy(reader_->empty_text());
    } else {
      slots[row] = text.size() <= StringRef::max_inline ? inline_string(text)
                                                        : copied_string(text, strings_);
    }
  }
}

void ColumnDecoder::append(RecordReader& records, std::vector<uint32_t>& misfits) {
  const DataType type = spelling_.type;
  with_slot_type(type.storage(), [&]<class T>(T) {
    if constexpr (std::same_as<T, StringRef>) {
      append_strings(records);
    } else if (type.is_numeric()) {
      append_numbers<T>(records, misfits);
    } else if (type.is_datetime()) {
      append_times(records, misfits);
    } else if (type.is(TypeId::boolean)) {
      append_values<int8_t>(records, misfits, [](Text cell, int8_t& slot) {
        const auto value = plain_boolean(cell);
        slot = value == true ? 1 : 0;
        return value.has_value();
      });
    } else {
      append_values<T>(records, misfits, [](Text, T&) { return false; });
    }
  });
  size_ += records.size();
}

}  // namespace graft::csv
