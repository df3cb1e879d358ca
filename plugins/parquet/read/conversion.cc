#include "graft/plugins/parquet/read/conversion.h"

#include <arrow/util/float16.h>
#include <parquet/schema.h>

#include <concepts>
#include <stdexcept>
#include <utility>

#include "graft/algebra/data/bounds.h"
#include "graft/algebra/data/calendar.h"
#include "graft/plugins/parquet/byte_buffer.h"

namespace graft::parquet_source {
namespace {

template <class From, class To, class Function>
OpenColumn map_slots(const ColumnData& column, DataType type, Function function) {
  const size_t size = column.size;
  auto result = new_column(type, size);
  const From* in = column.slots<From>();
  To* __restrict out = result->allocate_data<To>(size);
  for (size_t i = 0; i < size; ++i) out[i] = static_cast<To>(function(in[i]));
  return result;
}

// The same numbers in another type's slots, each times `factor`.
OpenColumn recast(OpenColumn column, DataType type, Int128 factor = 1) {
  if (column->type.storage() == type.storage() && factor == 1) {
    column->type = type;
    return column;
  }
  return with_slot_type(column->type.storage(), [&]<class From>(From) {
    return with_slot_type(type.storage(), [&]<class To>(To) -> OpenColumn {
      if constexpr (std::is_class_v<From> || std::is_class_v<To>) {
        throw std::invalid_argument("a column's type does not suit its values");
      } else {
        return map_slots<From, To>(*column, type, [=](From value) {
          To product = static_cast<To>(value);
          if constexpr (!std::floating_point<To>) {
            if (factor != 1 && __builtin_mul_overflow(product, static_cast<To>(factor), &product)) {
              throw std::range_error("a value is out of its type's range");
            }
          }
          return product;
        });
      }
    });
  });
}

Int128 big_endian_integer(const StringRef& text) {
  const std::string_view bytes = text.view();
  if (bytes.size() == sizeof(Int128)) {
    return Int128(UInt128{__builtin_bswap64(load<uint64_t>(bytes.data()))} << 64 |
                  __builtin_bswap64(load<uint64_t>(bytes.data() + 8)));
  }
  UInt128 value = !bytes.empty() && bytes[0] & 0x80 ? ~UInt128{0} : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<Int128>(value);
}

// Wraps around as Spark's writer does, which so gets back the most distant years.
int64_t micros_of_int96(const StringRef& text) {
  constexpr int64_t julian_day_of_epoch = 2'440'588;
  const uint64_t days = load<int32_t>(text.data() + 8) - julian_day_of_epoch;
  return static_cast<int64_t>(days * micros_per_day + load<int64_t>(text.data()) / 1000);
}

float float_of_half(const StringRef& text) {
  return arrow::util::Float16::FromBits(load<uint16_t>(text.data())).ToFloat();
}

// The day that has, in the Gregorian calendar, the date that this one had at the time.
int64_t rebased_day(int64_t day) {
  constexpr int64_t first_gregorian_day = -141'427;
  constexpr int64_t julian_march_of_year_0 = -719'470;
  if (day >= first_gregorian_day) return day;
  const int64_t year = floor_divide(4 * (day - julian_march_of_year_0) + 3, 1461);
  return day + 2 - floor_divide(year, 100) + floor_divide(year, 400);
}

// Earlier ones depend on the time zone tables of the JVM that wrote them.
int64_t modern_instant(int64_t micros) {
  constexpr int64_t start_of_1900 = -25'567 * micros_per_day;
  if (micros >= start_of_1900) return micros;
  throw std::range_error(
      "it has a timestamp before 1900 in Spark's legacy calendar. Write it again with Spark 3.1 "
      "or later, in the rebase mode CORRECTED");
}

OpenColumn from_bytes(OpenColumn column, DataType type) {
  if (type.is(TypeId::timestamp))
    return map_slots<StringRef, int64_t>(*column, type, micros_of_int96);
  if (type.is(TypeId::float32)) return map_slots<StringRef, float>(*column, type, float_of_half);
  if (!type.is(TypeId::decimal)) return recast(std::move(column), type);
  return type.storage() == Storage::i64
             ? map_slots<StringRef, int64_t>(*column, type, big_endian_integer)
             : map_slots<StringRef, Int128>(*column, type, big_endian_integer);
}

OpenColumn in_own_type(OpenColumn column, const StoredField& field) {
  const DataType type = field.type;
  if (column->type.is(TypeId::binary)) return from_bytes(std::move(column), type);
  const parquet::LogicalType& logical = *field.descriptor->logical_type();
  if (logical.is_int() && logical.sort_order() == parquet::SortOrder::UNSIGNED) {
    column = column->type.is(TypeId::integer)
                 ? map_slots<uint32_t, int64_t>(*column, TypeId::bigint, std::identity())
                 : map_slots<uint64_t, Int128>(*column, type, std::identity());
  }
  if (field.nanos_per_tick != 1)
    return recast(std::move(column), type, field.nanos_per_tick / 1000);
  return map_slots<int64_t, int64_t>(*column, type,
                                     [](int64_t nanos) { return floor_divide(nanos, 1000); });
}

Int128 widening_factor(DataType from, DataType to) {
  if (from.is(TypeId::date) && !to.is(TypeId::date)) return micros_per_day;
  Int128 factor = 1;
  for (int digit = from.scale(); digit < to.scale(); ++digit) factor *= 10;
  return factor;
}

}  // namespace

OpenColumn convert(OpenColumn stored, const Binding& leaf) {
  const StoredField& field = *leaf.stored;
  OpenColumn column = in_own_type(std::move(stored), field);
  if (field.is_legacy) {
    column = field.type.is(TypeId::date)
                 ? map_slots<int32_t, int32_t>(*column, field.type, rebased_day)
                 : map_slots<int64_t, int64_t>(*column, field.type, modern_instant);
  }
  column = recast(std::move(column), leaf.type, widening_factor(field.type, leaf.type));
  // From the data, because answers depend on them and a footer's statistics may be wrong.
  set_bounds(*column);
  return column;
}

}  // namespace graft::parquet_source
