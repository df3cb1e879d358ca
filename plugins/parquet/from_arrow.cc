#include "graft/plugins/parquet/from_arrow.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/float16.h>
#include <arrow/util/int_util.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace graft::parquet_source {
namespace {

using arrow::Type;

void copy_nulls(const arrow::Array& array, ColumnData& column) {
  if (array.null_count() == 0) return;
  uint8_t* nulls = column.allocate_nulls();
  for (int64_t row = 0; row < array.length(); ++row) nulls[row] = array.IsNull(row);
}

// Sets each row that is not NULL to value_at(row).
template <class T, class ValueAt>
T* fill(ColumnData& column, ValueAt value_at) {
  const size_t size = column.size;
  T* slots = column.allocate_data<T>(size);
  if (const uint8_t* nulls = column.nulls) {
    for (size_t row = 0; row < size; ++row) slots[row] = nulls[row] ? T{} : T(value_at(row));
  } else {
    for (size_t row = 0; row < size; ++row) slots[row] = T(value_at(row));
  }
  return slots;
}

template <class T>
[[gnu::always_inline]] inline Bounds bounds_of(const T* values, size_t size) {
  T min = values[0];
  T max = values[0];
  for (size_t i = 0; i < size; ++i) {
    min = values[i] < min ? values[i] : min;
    max = values[i] > max ? values[i] : max;
  }
  return {min, max};
}

// From the data, because answers depend on them and a footer's statistics may be wrong.
[[gnu::target_clones("avx512f", "avx2", "default")]] void set_bounds(ColumnData& column) {
  if (column.size == 0) return;
  if (column.type.storage() == Storage::i64) {
    column.bounds = bounds_of(column.slots<int64_t>(), column.size);
  } else if (column.type.storage() == Storage::i32) {
    column.bounds = bounds_of(column.slots<int32_t>(), column.size);
  }
}

template <class From, class To>
void copy_numbers(const arrow::Array& array, ColumnData& column) {
  fill<To>(column, [values = array.data()->GetValues<From>(1)](size_t row) { return values[row]; });
}

void copy_decimals(const arrow::Array& array, ColumnData& column) {
  const auto copy = [&]<class To>(To) {
    switch (array.type()->byte_width()) {
      case 4:
        return copy_numbers<int32_t, To>(array, column);
      case 8:
        return copy_numbers<int64_t, To>(array, column);
      default:
        // Of a wider one, the low 128 bits are all that 38 digits need.
        fill<To>(column, [&](size_t row) {
          Int128 value = 0;
          const auto& decimals = static_cast<const arrow::FixedSizeBinaryArray&>(array);
          std::memcpy(&value, decimals.GetValue(static_cast<int64_t>(row)), sizeof value);
          return value;
        });
    }
  };
  column.type.storage() == Storage::i64 ? copy(int64_t{}) : copy(Int128{});
}

void copy_microseconds(const arrow::Array& array, arrow::TimeUnit::type unit, ColumnData& column) {
  if (unit == arrow::TimeUnit::MICRO) return copy_numbers<int64_t, int64_t>(array, column);
  fill<int64_t>(column, [unit, values = array.data()->GetValues<int64_t>(1)](size_t row) {
    int64_t value = values[row];
    if (unit == arrow::TimeUnit::NANO) return value / 1000 - (value % 1000 < 0);
    if (__builtin_mul_overflow(value, unit == arrow::TimeUnit::MILLI ? 1000 : 1000000, &value)) {
      throw std::range_error("a time is out of range");
    }
    return value;
  });
}

template <class Array>
void view_strings(const arrow::Array& array, ColumnData& column) {
  fill<StringRef>(column, [&strings = static_cast<const Array&>(array)](size_t row) {
    return strings.GetView(static_cast<int64_t>(row));
  });
  column.owners.push_back(array.data());
}

template <class Array>
void convert_lists(const arrow::Array& array, ColumnData& column) {
  const auto& lists = static_cast<const Array&>(array);
  const int64_t last = lists.length() - 1;
  const int64_t begin = last < 0 ? 0 : lists.value_offset(0);
  const int64_t end = last < 0 ? 0 : lists.value_offset(last) + lists.value_length(last);
  fill<ListRange>(column, [&](size_t row) {
    const auto i = static_cast<int64_t>(row);
    return ListRange{static_cast<uint32_t>(lists.value_offset(i) - begin),
                     static_cast<uint32_t>(lists.value_length(i))};
  });
  ColumnConverter convert(column.type.element());
  column.children.push_back(flatten(convert(*lists.values()->Slice(begin, end - begin))));
}

void convert_fields(const arrow::StructArray& array, ColumnData& column) {
  for (int i = 0; i < array.num_fields(); ++i) {
    ColumnConverter convert(column.type.fields()[i].type);
    column.children.push_back(flatten(convert(*array.GetFlattenedField(i).ValueOrDie())));
  }
}

void convert_values(const arrow::Array& array, ColumnData& column) {
  switch (array.type_id()) {
    case Type::BOOL:
      fill<int8_t>(column, [&](size_t row) {
        return static_cast<const arrow::BooleanArray&>(array).Value(static_cast<int64_t>(row));
      });
      return;
    case Type::INT8:
      return copy_numbers<int8_t, int8_t>(array, column);
    case Type::UINT8:
      return copy_numbers<uint8_t, int16_t>(array, column);
    case Type::INT16:
      return copy_numbers<int16_t, int16_t>(array, column);
    case Type::UINT16:
      return copy_numbers<uint16_t, int32_t>(array, column);
    case Type::INT32:
    case Type::DATE32:
      return copy_numbers<int32_t, int32_t>(array, column);
    case Type::UINT32:
      return copy_numbers<uint32_t, int64_t>(array, column);
    case Type::INT64:
      return copy_numbers<int64_t, int64_t>(array, column);
    case Type::UINT64:
      return copy_numbers<uint64_t, Int128>(array, column);
    case Type::HALF_FLOAT:
      fill<float>(column, [bits = array.data()->GetValues<uint16_t>(1)](size_t row) {
        return arrow::util::Float16::FromBits(bits[row]).ToFloat();
      });
      return;
    case Type::FLOAT:
      return copy_numbers<float, float>(array, column);
    case Type::DOUBLE:
      return copy_numbers<double, double>(array, column);
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL128:
    case Type::DECIMAL256:
      return copy_decimals(array, column);
    case Type::TIMESTAMP:
      return copy_microseconds(array, static_cast<arrow::TimestampType&>(*array.type()).unit(),
                               column);
    case Type::DURATION:
      return copy_microseconds(array, static_cast<arrow::DurationType&>(*array.type()).unit(),
                               column);
    case Type::STRING:
    case Type::BINARY:
      return view_strings<arrow::BinaryArray>(array, column);
    case Type::LARGE_STRING:
    case Type::LARGE_BINARY:
      return view_strings<arrow::LargeBinaryArray>(array, column);
    case Type::STRING_VIEW:
    case Type::BINARY_VIEW:
      return view_strings<arrow::BinaryViewArray>(array, column);
    case Type::FIXED_SIZE_BINARY:
      return view_strings<arrow::FixedSizeBinaryArray>(array, column);
    case Type::LIST:
    case Type::MAP:
      return convert_lists<arrow::ListArray>(array, column);
    case Type::LARGE_LIST:
      return convert_lists<arrow::LargeListArray>(array, column);
    // Parquet's reader lays the lists of a view out in order.
    case Type::LIST_VIEW:
      return convert_lists<arrow::ListViewArray>(array, column);
    case Type::LARGE_LIST_VIEW:
      return convert_lists<arrow::LargeListViewArray>(array, column);
    case Type::FIXED_SIZE_LIST:
      return convert_lists<arrow::FixedSizeListArray>(array, column);
    case Type::STRUCT:
      return convert_fields(static_cast<const arrow::StructArray&>(array), column);
    default:
      throw std::invalid_argument("the type " + array.type()->ToString() + " is not supported");
  }
}

}  // namespace

DataType scalar_type(const arrow::DataType& type) {
  if (arrow::is_decimal(type.id())) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    if (decimal.precision() > DataType::max_precision) return {};
    return DataType::decimal(decimal.precision(), decimal.scale());
  }
  switch (type.id()) {
    case Type::NA:
      return TypeId::null;
    case Type::BOOL:
      return TypeId::boolean;
    case Type::INT8:
      return TypeId::tinyint;
    case Type::UINT8:
    case Type::INT16:
      return TypeId::smallint;
    case Type::UINT16:
    case Type::INT32:
      return TypeId::integer;
    case Type::UINT32:
    case Type::INT64:
      return TypeId::bigint;
    case Type::UINT64:
      return DataType::decimal(20, 0);
    case Type::HALF_FLOAT:
    case Type::FLOAT:
      return TypeId::float32;
    case Type::DOUBLE:
      return TypeId::float64;
    case Type::DATE32:
      return TypeId::date;
    case Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty()
                 ? TypeId::timestamp_ntz
                 : TypeId::timestamp;
    case Type::DURATION:
      return TypeId::day_time_interval;
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return TypeId::string;
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return TypeId::binary;
    case Type::DICTIONARY:
      return scalar_type(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Type::EXTENSION:
      return scalar_type(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default:
      return {};
  }
}

Column ColumnConverter::operator()(const arrow::Array& array) {
  const auto size = static_cast<size_t>(array.length());
  if (array.null_count() == array.length()) return repeat(Value::null(type_), size);
  if (array.type_id() == Type::EXTENSION) {
    return (*this)(*static_cast<const arrow::ExtensionArray&>(array).storage());
  }
  if (array.type_id() == Type::DICTIONARY) {
    return from_dictionary(static_cast<const arrow::DictionaryArray&>(array));
  }
  auto column = new_column(type_, size);
  copy_nulls(array, *column);
  convert_values(array, *column);
  set_bounds(*column);
  return column;
}

Column ColumnConverter::from_dictionary(const arrow::DictionaryArray& array) {
  if (array.data()->dictionary != arrow_dictionary_) {
    arrow_dictionary_ = array.data()->dictionary;
    dictionary_ = ColumnConverter(type_)(*array.dictionary());
  }
  // Arrow hands on a damaged file's codes unchecked.
  if (!arrow::internal::CheckIndexBounds(*array.indices()->data(), dictionary_->size).ok()) {
    throw std::range_error("a dictionary code is out of range");
  }
  auto column = new_column(type_, array.length());
  column->encoding = Encoding::dictionary;
  column->dictionary = dictionary_;
  copy_nulls(array, *column);
  const auto copy_codes = [&]<class Code>(Code) {
    column->code_size = sizeof(Code);
    if (array.indices()->type_id() == Type::INT32) {
      return copy_numbers<int32_t, Code>(*array.indices(), *column);
    }
    fill<Code>(*column, [&](size_t row) { return array.GetValueIndex(static_cast<int64_t>(row)); });
  };
  dictionary_->size <= 256 ? copy_codes(uint8_t{}) : copy_codes(uint32_t{});
  return column;
}

}  // namespace graft::parquet_source
