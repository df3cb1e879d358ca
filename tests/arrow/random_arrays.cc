#include "graft/tests/arrow/random_arrays.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/calendar_interval.h"

namespace graft::test {
namespace {

using arrow::Type;
using Buffer = std::shared_ptr<arrow::Buffer>;

constexpr int64_t millis_per_day = 86'400'000;

template <class T>
const T& as(const auto& base) {
  return dynamic_cast<const T&>(base);
}

void append_integer(std::string& bytes, Int128 value, int width) {
  const Int128 extended[] = {value, value >> 127};
  bytes.append(reinterpret_cast<const char*>(extended), width);
}

Buffer integers(const std::vector<int64_t>& values, int width) {
  std::string bytes;
  for (const int64_t value : values) append_integer(bytes, value, width);
  return arrow::Buffer::FromString(std::move(bytes));
}

Int128 ten_to(int exponent) { return exponent <= 0 ? 1 : 10 * ten_to(exponent - 1); }

int64_t micros(int64_t ticks, arrow::TimeUnit::type unit) {
  if (unit == arrow::TimeUnit::NANO) return floor_divide(ticks, 1000);
  return ticks * static_cast<int64_t>(ten_to(6 - 3 * unit));
}

Value interval(CalendarInterval value) {
  return Value::of_bytes(CalendarInterval::type(), std::string(value.bytes()));
}

template <class T>
T stored(const arrow::Scalar& scalar) {
  T value;
  std::memcpy(&value, as<arrow::internal::PrimitiveScalarBase>(scalar).data(), sizeof value);
  return value;
}

// The low 128 bits of any integer or decimal.
Int128 stored_integer(const arrow::Scalar& scalar) {
  const int width = std::min(scalar.type->byte_width(), 16);
  UInt128 value = 0;
  std::memcpy(&value, as<arrow::internal::PrimitiveScalarBase>(scalar).data(), width);
  if (arrow::is_unsigned_integer(scalar.type->id())) return static_cast<Int128>(value);
  return static_cast<Int128>(value << (128 - 8 * width)) >> (128 - 8 * width);
}

}  // namespace

TypePair RandomArrays::scalar_type() {
  using namespace arrow;
  const auto unit = static_cast<TimeUnit::type>(below(4));
  const auto decimals = [&](auto make, int most) {
    const int precision = 1 + static_cast<int>(below(most));
    const int scale = static_cast<int>(below(precision + 1));
    return TypePair{make(precision, scale), DataType::decimal(precision, scale)};
  };
  const TypePair all[] = {
      {null(), TypeId::null},
      {boolean(), TypeId::boolean},
      {int8(), TypeId::tinyint},
      {int16(), TypeId::smallint},
      {int32(), TypeId::integer},
      {int64(), TypeId::bigint},
      {uint8(), TypeId::smallint},
      {uint16(), TypeId::integer},
      {uint32(), TypeId::bigint},
      {uint64(), DataType::decimal(20, 0)},
      {float16(), TypeId::float32},
      {float32(), TypeId::float32},
      {float64(), TypeId::float64},
      decimals(decimal32, 9),
      decimals(decimal64, 18),
      decimals(decimal128, 38),
      decimals(decimal256, 38),
      {decimal64(17, -3), DataType::decimal(20, 0)},
      {decimal128(3, 5), DataType::decimal(5, 5)},
      {utf8(), TypeId::string},
      {large_utf8(), TypeId::string},
      {utf8_view(), TypeId::string},
      {binary(), TypeId::binary},
      {large_binary(), TypeId::binary},
      {binary_view(), TypeId::binary},
      {fixed_size_binary(static_cast<int>(below(20))), TypeId::binary},
      {date32(), TypeId::date},
      {date64(), TypeId::date},
      {timestamp(unit), TypeId::timestamp_ntz},
      {timestamp(unit, "Asia/Tokyo"), TypeId::timestamp},
      {duration(unit), TypeId::day_time_interval},
      {month_interval(), TypeId::year_month_interval},
      {day_time_interval(), CalendarInterval::type()},
      {month_day_nano_interval(), CalendarInterval::type()},
  };
  return all[below(std::ssize(all))];
}

TypePair RandomArrays::type(int depth) {
  if (depth == 0 || below(3) == 0) return scalar_type();
  const auto [part, sql] = type(depth - 1);
  const arrow::DataTypeVector indices = {arrow::int16(),  arrow::int32(), arrow::int64(),
                                         arrow::int8(),   arrow::uint8(), arrow::uint16(),
                                         arrow::uint32(), arrow::uint64()};
  switch (below(12)) {
    case 0:
      return {arrow::list(part), DataType::array(sql)};
    case 1:
      return {arrow::large_list(part), DataType::array(sql)};
    case 2:
      return {arrow::list_view(part), DataType::array(sql)};
    case 3:
      return {arrow::large_list_view(part), DataType::array(sql)};
    case 4:
      return {arrow::fixed_size_list(part, static_cast<int>(below(4))), DataType::array(sql)};
    case 5:
      return {arrow::map(arrow::utf8(), part), DataType::map(TypeId::string, sql)};
    case 6:
    case 7: {
      const TypePair other = type(depth - 1);
      return {arrow::struct_({arrow::field("a", part), arrow::field("b", other.arrow)}),
              DataType::structure({{"a", sql}, {"b", other.sql}})};
    }
    case 8:
      if (part->id() == Type::RUN_END_ENCODED) return {part, sql};
      return {arrow::run_end_encoded(indices[1 + below(2)], part), sql};
    default:
      if (part->id() == Type::DICTIONARY) return {part, sql};
      return {arrow::dictionary(indices[below(8)], part), sql};
  }
}

std::shared_ptr<arrow::Array> RandomArrays::array(const std::shared_ptr<arrow::DataType>& type,
                                                  int64_t size, bool nullable) {
  const int64_t before = below(2) * below(11);
  const int64_t total = before + size + below(2) * below(11);
  const auto whole = data(type, total);
  if (nullable && arrow::internal::may_have_validity_bitmap(type->id()) && below(3) != 0) {
    std::string valid(total / 8 + 1, 0);
    for (char& byte : valid) byte = static_cast<char>(below(256) | below(256));
    whole->buffers[0] = arrow::Buffer::FromString(std::move(valid));
    whole->null_count = arrow::kUnknownNullCount;
  }
  return arrow::MakeArray(whole)->Slice(before, size);
}

std::vector<int64_t> RandomArrays::offsets(int64_t count, int64_t longest) {
  std::vector<int64_t> offsets = {below(3)};
  while (std::ssize(offsets) <= count) offsets.push_back(offsets.back() + below(longest + 1));
  return offsets;
}

// Any bits, as far as both Arrow and SQL allow them.
std::string RandomArrays::values(const arrow::DataType& type, int64_t size) {
  const int width = std::max(type.bit_width() / 8, int{type.id() == Type::BOOL});
  std::string bytes;
  for (int64_t row = 0; row < size; ++row) {
    auto value = static_cast<Int128>(UInt128{bits_()} << 64 | bits_());
    if (arrow::is_decimal(type.id())) value %= ten_to(as<arrow::DecimalType>(type).precision());
    if (type.id() == Type::DATE64) value = (value >> 96) * millis_per_day;
    if (type.id() == Type::TIMESTAMP || type.id() == Type::DURATION) value >>= 85;
    append_integer(bytes, value, width);
  }
  return bytes;
}

std::shared_ptr<arrow::ArrayData> RandomArrays::data(const std::shared_ptr<arrow::DataType>& type,
                                                     int64_t size) {
  const auto make = [&](arrow::BufferVector buffers, arrow::ArrayDataVector children = {}) {
    buffers.insert(buffers.begin(), nullptr);
    return arrow::ArrayData::Make(type, size, std::move(buffers), std::move(children), 0);
  };
  const auto child = [&](int index, int64_t length) {
    return array(type->field(index)->type(), length, type->field(index)->nullable())->data();
  };
  const auto text = [&](int64_t length) {
    std::string letters(length, 0);
    for (char& letter : letters) letter = static_cast<char>('a' + below(26));
    return letters;
  };
  const Type::type id = type->id();
  const int width = arrow::offset_bit_width(id) / 8;
  if (arrow::is_base_binary_like(id)) {
    const auto ends = offsets(size, 44);
    return make({integers(ends, width), arrow::Buffer::FromString(text(ends.back()))});
  }
  if (arrow::is_binary_view_like(id)) {
    arrow::BinaryViewBuilder builder;
    builder.SetBlockSize(500);
    for (int64_t row = 0; row < size; ++row) std::ignore = builder.Append(text(below(27)));
    return builder.Finish().ValueOrDie()->View(type).ValueOrDie()->data();
  }
  switch (id) {
    case Type::NA:
      return arrow::NullArray(size).data();
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::MAP: {
      const auto ends = offsets(size, 3);
      return make({integers(ends, width)}, {child(0, ends.back())});
    }
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW: {
      std::vector<int64_t> starts(size);
      std::vector<int64_t> sizes(size);
      for (int64_t row = 0; row < size; ++row) starts[row] = below(size), sizes[row] = below(4);
      return make({integers(starts, width), integers(sizes, width)}, {child(0, size + 3)});
    }
    case Type::FIXED_SIZE_LIST:
      return make({}, {child(0, size * as<arrow::FixedSizeListType>(*type).list_size())});
    case Type::STRUCT:
      return make({}, {child(0, size), child(1, size)});
    case Type::RUN_END_ENCODED: {
      std::vector<int64_t> ends = {1 + below(5)};
      while (ends.back() < size) ends.push_back(ends.back() + 1 + below(5));
      const auto& end_type = type->field(0)->type();
      const auto runs = arrow::ArrayData::Make(
          end_type, std::ssize(ends), {nullptr, integers(ends, end_type->byte_width())}, 0);
      return make({}, {runs, child(1, std::ssize(ends))});
    }
    case Type::DICTIONARY: {
      const int64_t entries = 1 + below(type->byte_width() == 1 || below(2) == 0 ? 100 : 600);
      std::vector<int64_t> indices(size);
      for (int64_t& index : indices) index = below(entries);
      auto coded = make({integers(indices, type->byte_width())});
      coded->dictionary = array(as<arrow::DictionaryType>(*type).value_type(), entries)->data();
      return coded;
    }
    default: {
      const int64_t misalignment = below(4) == 0;
      return make({arrow::SliceBuffer(
          arrow::Buffer::FromString(std::string(misalignment, 0) + values(*type, size)),
          misalignment)});
    }
  }
}

Value sql_value(const arrow::Scalar& scalar, DataType type) {
  const Type::type id = scalar.type->id();
  if (id == Type::RUN_END_ENCODED)
    return sql_value(*as<arrow::RunEndEncodedScalar>(scalar).value, type);
  if (!scalar.is_valid) return Value::null(type);
  std::vector<Value> parts;
  switch (id) {
    case Type::DICTIONARY:
      return sql_value(**as<arrow::DictionaryScalar>(scalar).GetEncodedValue(), type);
    case Type::BOOL:
      return Value::of_integer(type, stored<bool>(scalar));
    case Type::HALF_FLOAT:
      return Value::of_real(type,
                            arrow::util::Float16::FromBits(stored<uint16_t>(scalar)).ToFloat());
    case Type::FLOAT:
      return Value::of_real(type, stored<float>(scalar));
    case Type::DOUBLE:
      return Value::of_real(type, stored<double>(scalar));
    case Type::DATE64:
      return Value::of_integer(type, stored<int64_t>(scalar) / millis_per_day);
    case Type::TIMESTAMP:
      return Value::of_integer(
          type, micros(stored<int64_t>(scalar), as<arrow::TimestampType>(*scalar.type).unit()));
    case Type::DURATION:
      return Value::of_integer(
          type, micros(stored<int64_t>(scalar), as<arrow::DurationType>(*scalar.type).unit()));
    case Type::INTERVAL_DAY_TIME: {
      const auto [days, millis] = as<arrow::DayTimeIntervalScalar>(scalar).value;
      return interval({0, days, int64_t{millis} * 1000});
    }
    case Type::INTERVAL_MONTH_DAY_NANO: {
      const auto [months, days, nanos] = as<arrow::MonthDayNanoIntervalScalar>(scalar).value;
      return interval({months, days, floor_divide(nanos, 1000)});
    }
    case Type::STRUCT:
      for (const auto& field : as<arrow::StructScalar>(scalar).value) {
        parts.push_back(sql_value(*field, type.fields()[parts.size()].type));
      }
      return Value::of_parts(type, std::move(parts));
    default:
      break;
  }
  if (type.is_nested()) {
    const arrow::Array& elements = *as<arrow::BaseListScalar>(scalar).value;
    for (int64_t i = 0; i < elements.length(); ++i) {
      parts.push_back(sql_value(**elements.GetScalar(i), type.element()));
    }
    return Value::of_parts(type, std::move(parts));
  }
  if (type.storage() == Storage::string) {
    return Value::of_bytes(type, std::string(as<arrow::BaseBinaryScalar>(scalar).view()));
  }
  const int scale = arrow::is_decimal(id) ? as<arrow::DecimalType>(*scalar.type).scale() : 0;
  return Value::of_integer(type, stored_integer(scalar) * ten_to(-scale));
}

}  // namespace graft::test
