#include "graft/plugins/postgres/decoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/power_of_ten.h"

namespace graft::postgres {
namespace {

using database::unreadable_value;

constexpr int64_t epoch_days = days_since_epoch({2000, 1, 1});
constexpr size_t copy_signature_size = 11;

[[noreturn]] void throw_damaged() {
  throw Error("FAILED_JDBC.CONNECTION", "PostgreSQL sent a damaged row.");
}

// Takes big-endian integers and bytes from the start of a message.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  std::string_view bytes(size_t size) {
    if (size > rest_.size()) throw_damaged();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class T>
  T take() {
    std::array<char, sizeof(T)> swapped{};
    std::ranges::reverse_copy(bytes(sizeof(T)), swapped.begin());
    return std::bit_cast<T>(swapped);
  }

 private:
  std::string_view rest_;
};

// Digits in base 10,000, of which the first has the exponent `weight`.
Int128 unscaled(Reader in, DataType type, const Field& field) {
  const auto count = in.take<uint16_t>();
  const auto weight = in.take<int16_t>();
  const auto sign = in.take<uint16_t>();
  in.take<uint16_t>();
  if (sign >= 0xC000) throw unreadable_value(field, sign == 0xC000 ? "NaN" : "an infinity");

  Int128 total = 0;
  for (int i = 0, exponent = 4 * weight + type.scale(); i < count; ++i, exponent -= 4) {
    const int digit = in.take<uint16_t>();
    if (digit == 0) continue;
    const int room = type.precision() - exponent;
    if (room < 4 && (room <= 0 || digit >= power_of_ten(room))) {
      throw unreadable_value(field, "a number with too many digits before the point");
    }
    if (exponent >= 0) {
      total += digit * power_of_ten(exponent);
      continue;
    }
    const int divisor = static_cast<int>(power_of_ten(std::min(-exponent, 4)));
    if (digit % divisor != 0) {
      throw unreadable_value(field, "a number with too many digits after the point");
    }
    total += digit / divisor;
  }
  return sign == 0 ? total : -total;
}

// From days or microseconds since 2000.
template <class T>
T since_1970(T stored, T shift, const Field& field) {
  if (stored == std::numeric_limits<T>::max()) throw unreadable_value(field, "infinity");
  if (stored == std::numeric_limits<T>::min()) throw unreadable_value(field, "-infinity");
  if (stored > std::numeric_limits<T>::max() - shift) throw unreadable_value(field, "a far date");
  return stored + shift;
}

void append(std::string_view bytes, DataType type, const Field& field, ColumnBuilder& column);

void append_sized(Reader& in, DataType type, const Field& field, ColumnBuilder& column) {
  const auto size = in.take<int32_t>();
  if (size < 0) return column.append_null();
  append(in.bytes(size), type, field, column);
}

void append_array(Reader in, DataType type, const Field& field, ColumnBuilder& column) {
  const auto dimensions = in.take<int32_t>();
  in.take<int64_t>();  // whether it has NULLs, and the type of its elements
  if (dimensions > 1) throw unreadable_value(field, "an array of several dimensions");
  const int32_t size = dimensions == 0 ? 0 : in.take<int32_t>();
  if (dimensions == 1 && in.take<int32_t>() != 1) {
    throw unreadable_value(field, "an array whose first index is not 1");
  }
  for (int32_t i = 0; i < size; ++i) append_sized(in, type.element(), field, column.child(0));
  column.close_row();
}

void append(std::string_view bytes, DataType type, const Field& field, ColumnBuilder& column) {
  const auto add = [&](auto slot) { column.append_slot(&slot); };
  Reader in(bytes);
  switch (type.id()) {
    case TypeId::boolean:
      return add(in.take<int8_t>());
    case TypeId::smallint:
      return add(in.take<int16_t>());
    case TypeId::integer:
    case TypeId::float32:
      return add(in.take<int32_t>());
    case TypeId::bigint:
    case TypeId::float64:
      return add(in.take<int64_t>());
    case TypeId::decimal: {
      const Int128 value = unscaled(in, type, field);
      return type.storage() == Storage::i64 ? add(static_cast<int64_t>(value)) : add(value);
    }
    case TypeId::date:
      return add(since_1970<int32_t>(in.take<int32_t>(), epoch_days, field));
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      return add(since_1970(in.take<int64_t>(), epoch_days * micros_per_day, field));
    case TypeId::array:
      return append_array(in, type, field, column);
    default:
      return column.append_string(bytes);
  }
}

}  // namespace

void append_binary(std::string_view bytes, const Field& field, ColumnBuilder& column) {
  append(bytes, field.type, field, column);
}

bool append_copy_row(std::string_view message, const Schema& schema, database::RowBatcher& rows) {
  Reader in(message);
  if (in.take<int16_t>() < 0) return true;  // the trailer
  for (size_t i = 0; i < schema.size(); ++i) append_sized(in, schema[i].type, schema[i], rows[i]);
  return rows.close_row(message.size());
}

std::string_view without_copy_header(std::string_view first_message) {
  Reader in(first_message);
  in.bytes(copy_signature_size + sizeof(uint32_t));  // and the flags
  in.bytes(in.take<uint32_t>());
  return in.rest();
}

}  // namespace graft::postgres
