// Arrow's values of fixed width: numbers, times and intervals.

#include <array>
#include <bit>
#include <utility>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/calendar_interval.h"
#include "graft/session/arrow/array_reader.h"

namespace graft::c_data {
namespace {

void read_booleans(const ArrayReader& reader) {
  const void* bits = reader.array.buffers[1];
  const Rows& rows = reader.rows;
  if (rows.picks) return reader.fill_slots<uint8_t>([=](int64_t row) { return bit_at(bits, row); });
  unpack_bits(bits, rows.first, rows.size, false, reader.column.allocate_data<uint8_t>(rows.size));
}

template <class T>
void read_slots(const ArrayReader& reader) {
  const void* values = reader.array.buffers[1];
  const Rows& rows = reader.rows;
  if (rows.picks || rows.size == 0) {
    return reader.fill_slots<T>([=](int64_t row) { return load<T>(values, row); });
  }
  const std::byte* start = static_cast<const std::byte*>(values) + rows.first * sizeof(T);
  // Arrow promises neither alignment nor padding, but later rows serve as padding.
  const size_t bytes_after = (reader.end() - rows.first - rows.size) * sizeof(T);
  if (reinterpret_cast<uintptr_t>(start) % alignof(T) == 0 && bytes_after >= allocation_padding) {
    reader.column.data = start;
    reader.column.owners.push_back(reader.owner);
  } else {
    std::memcpy(reader.column.allocate_data<T>(rows.size), start, rows.size * sizeof(T));
  }
}

template <class From, class To>
void read_unsigned(const ArrayReader& reader) {
  reader.fill_slots<To>(
      [values = reader.array.buffers[1]](int64_t row) -> To { return load<From>(values, row); });
}

float float_of_half(uint16_t half) {
  const uint32_t magnitude = (half & 0x7FFFU) << 13;
  const bool is_finite = (half & 0x7C00) != 0x7C00;
  // The product moves the exponent's bias from 15 to 127, for subnormal numbers too.
  const float value = is_finite ? std::bit_cast<float>(magnitude) * 0x1p112F
                                : std::bit_cast<float>(magnitude | 0x7F80'0000);
  return half & 0x8000 ? -value : value;
}

// Operators leave out overflow checks that the precision makes needless, so it must hold.
template <class Slot>
void read_decimals(const ArrayReader& reader) {
  const void* values = reader.array.buffers[1];
  const Int128 factor = reader.field.factor;
  const Int128 largest = reader.field.largest;
  const auto read = [&](auto stored_at) {
    reader.fill_slots<Slot>([=, &reader](int64_t row) {
      const Int128 stored = stored_at(row);
      if (static_cast<UInt128>(stored) + largest > 2 * static_cast<UInt128>(largest)) {
        reader.fail("a decimal with more digits than its precision", "NUMERIC_VALUE_OUT_OF_RANGE");
      }
      return static_cast<Slot>(stored) * static_cast<Slot>(factor);
    });
  };
  switch (reader.field.width) {
    case 4:
      return read([=](int64_t row) { return load<int32_t>(values, row); });
    case 8:
      return read([=](int64_t row) { return load<int64_t>(values, row); });
    case 16:
      return read([=](int64_t row) { return load<Int128>(values, row); });
    default:
      return read([=](int64_t row) {
        const auto [low, high] = load<std::array<Int128, 2>>(values, row);
        return high == low >> 127 ? low : largest + 1;
      });
  }
}

void read_ticks(const ArrayReader& reader) {
  const void* values = reader.array.buffers[1];
  const auto overflow = [&] {
    reader.fail("a value out of its SQL type's range", "DATETIME_OVERFLOW");
  };
  if (reader.field.type.is(TypeId::date)) {
    reader.fill_slots<int32_t>([=](int64_t row) {
      const int64_t day = floor_divide(load<int64_t>(values, row), micros_per_day / 1000);
      if (!std::in_range<int32_t>(day)) overflow();
      return static_cast<int32_t>(day);
    });
  } else if (reader.field.layout == Layout::nanoseconds) {
    reader.fill_slots<int64_t>(
        [=](int64_t row) { return floor_divide(load<int64_t>(values, row), 1000); });
  } else {
    reader.fill_slots<int64_t>(
        [=, factor = static_cast<int64_t>(reader.field.factor)](int64_t row) {
          int64_t micros = 0;
          if (__builtin_mul_overflow(load<int64_t>(values, row), factor, &micros)) overflow();
          return micros;
        });
  }
}

void read_intervals(const ArrayReader& reader) {
  const void* values = reader.array.buffers[1];
  Arena arena;
  reader.fill_slots<StringRef>([&](int64_t row) {
    CalendarInterval interval;
    if (reader.field.layout == Layout::days_and_millis) {
      const auto [days, millis] = load<std::array<int32_t, 2>>(values, row);
      interval = {0, days, int64_t{millis} * 1000};
    } else {
      interval = load<CalendarInterval>(values, row);
      interval.micros = floor_divide(interval.micros, 1000);
    }
    return arena.copy(interval.bytes());
  });
  reader.column.share_strings(arena);
}

}  // namespace

void read_scalars(const ArrayReader& reader) {
  const int32_t width = reader.field.width;
  switch (reader.field.layout) {
    case Layout::bits:
      return read_booleans(reader);
    case Layout::slots:
      return with_integer(width, [&]<class T>(T) { read_slots<T>(reader); });
    case Layout::unsigned_integers:
      if (width == 1) return read_unsigned<uint8_t, int16_t>(reader);
      if (width == 2) return read_unsigned<uint16_t, int32_t>(reader);
      if (width == 4) return read_unsigned<uint32_t, int64_t>(reader);
      return read_unsigned<uint64_t, Int128>(reader);
    case Layout::half_floats:
      return reader.fill_slots<float>([values = reader.array.buffers[1]](int64_t row) {
        return float_of_half(load<uint16_t>(values, row));
      });
    case Layout::decimals:
      if (reader.field.type.storage() == Storage::i64) return read_decimals<int64_t>(reader);
      return read_decimals<Int128>(reader);
    case Layout::ticks:
    case Layout::nanoseconds:
      return read_ticks(reader);
    default:
      return read_intervals(reader);
  }
}

}  // namespace graft::c_data
