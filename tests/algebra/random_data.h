#pragma once

// Seeded random values of every type, and columns of them in every encoding.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "graft/algebra/data/column_builder.h"

namespace graft {

inline void PrintTo(const Value& value, std::ostream* out) { *out << to_string(value); }
inline void PrintTo(DataType type, std::ostream* out) { *out << to_string(type); }

namespace test {

using Values = std::vector<Value>;

inline std::vector<DataType> scalar_types() {
  std::vector<DataType> types = {DataType::decimal(18, 4), DataType::decimal(38, 10)};
  for (int id = 0; id < static_cast<int>(TypeId::array); ++id) {
    types.emplace_back(static_cast<TypeId>(id));
  }
  return types;
}

inline std::vector<DataType> all_types() {
  const DataType pair = DataType::structure({{"n", TypeId::integer}, {"s", TypeId::string}});
  std::vector<DataType> types = scalar_types();
  types.insert(types.end(), {pair, DataType::array(pair), DataType::structure({}),
                             DataType::array(DataType::array(TypeId::float64)),
                             DataType::map(TypeId::string, DataType::array(TypeId::bigint)),
                             DataType::structure({{"inner", DataType::array(TypeId::string)}})});
  return types;
}

inline Column column_of(DataType type, const Values& values) {
  ColumnBuilder builder(type);
  for (const Value& value : values) builder.append(value);
  return builder.finish();
}

inline Values values_of(const Column& column) {
  Values values;
  for (size_t row = 0; row < column->size; ++row) values.push_back(value_at(column, row));
  return values;
}

class RandomData {
 public:
  explicit RandomData(uint64_t seed) : bits_(seed) {}

  size_t below(size_t limit) { return bits_() % limit; }

  std::vector<uint32_t> rows(size_t count, size_t limit) {
    std::vector<uint32_t> rows(count);
    for (uint32_t& row : rows) row = static_cast<uint32_t>(below(limit));
    return rows;
  }

  Value value(DataType type) {
    if (type.is(TypeId::null) || below(6) == 0) return Value::null(type);
    if (type.is(TypeId::boolean)) return below(2) == 0;
    if (type.is_floating()) return Value::of_real(type, real(type));
    if (type.storage() == Storage::string) {
      std::string text(below(2) == 0 ? below(3) : below(40), ' ');
      for (char& c : text) c = "ab\xFF"[below(3)];
      return Value::of_bytes(type, text);
    }
    if (!type.is_nested()) return Value::of_integer(type, integer(type));
    if (type.storage() == Storage::record) return record(type);
    Values parts(below(4));
    for (Value& part : parts) {
      part = type.is(TypeId::map) ? record(type.element()) : value(type.element());
    }
    return Value::of_parts(type, parts);
  }

  Values values(DataType type, size_t count) {
    Values values(count);
    for (Value& next : values) next = value(type);
    return values;
  }

  // In any encoding that the type can have.
  Column column(DataType type, size_t size) {
    const size_t choice = type.is_nested() || type.is(TypeId::null) ? 0 : below(4);
    if (choice == 0) return column_of(type, values(type, size));
    if (choice == 1) return repeat(value(type), size);

    auto column = new_column(type, size);
    if (choice == 2 && type.storage() >= Storage::i16 && type.storage() <= Storage::i64) {
      column->encoding = Encoding::packed;
      column->base = -static_cast<int64_t>(below(1000));
      column->bounds = {column->base, column->base + 199};
    } else {
      Values entries;
      while (entries.size() < 200) {
        if (Value entry = value(type); !entry.is_null()) entries.push_back(entry);
      }
      column->encoding = Encoding::dictionary;
      column->dictionary = column_of(type, entries);
    }
    column->code_size = 1 << below(3);
    with_codes(*column, [&]<class Code>(const Code*) {
      std::ranges::copy(rows(size, 200), column->allocate_data<Code>(size));
    });
    if (below(2) == 0) std::ranges::copy(rows(size, 2), column->allocate_nulls());
    return column;
  }

 private:
  Value record(DataType type) {
    Values parts;
    for (const Field& field : type.fields()) parts.push_back(value(field.type));
    return Value::of_parts(type, parts);
  }

  // Of any magnitude that the type holds.
  Int128 integer(DataType type) {
    const auto wide = static_cast<Int128>(UInt128{bits_()} << 64 | bits_());
    const size_t bits =
        type.is(TypeId::decimal) ? type.precision() * 33 / 10 : 8 * slot_size(type.storage());
    return wide >> (127 - below(bits));
  }

  double real(DataType type) {
    constexpr double special[] = {0.0, -0.0, NAN, INFINITY, -INFINITY};
    if (below(4) == 0) return special[below(std::size(special))];
    const double value =
        std::ldexp(static_cast<double>(integer(TypeId::bigint)), static_cast<int>(below(120)) - 80);
    return type.is(TypeId::float32) ? static_cast<float>(value) : value;
  }

  std::mt19937_64 bits_;
};

}  // namespace test
}  // namespace graft
