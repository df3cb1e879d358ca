#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft {

using Int128 = __int128;
using UInt128 = unsigned __int128;

// Spark's types. The comments say how a value is stored.
enum class TypeId : uint8_t {
  null,     // int8, always NULL
  boolean,  // int8, 0 or 1
  tinyint,
  smallint,
  integer,
  bigint,
  float32,
  float64,
  decimal,  // the unscaled value: int64 up to 18 digits, else int128
  string,
  binary,
  date,                 // int32 days since 1970-01-01
  timestamp,            // int64 microseconds since then, in UTC
  timestamp_ntz,        // the same, on a clock with no zone
  year_month_interval,  // int32 months
  day_time_interval,    // int64 microseconds
  array,
  map,  // stored as array<struct<key, value>>
  structure,
};

// The C++ type of one slot in a plain column: int8_t to Int128, float, double, StringRef,
// ListRange, and nothing for a record, whose fields are child columns.
enum class Storage : uint8_t { i8, i16, i32, i64, i128, f32, f64, string, list, record };
size_t slot_size(Storage storage);

enum class IntervalUnit : uint8_t { year, month, day, hour, minute, second };

struct Field;
class FieldReader;
class FieldWriter;

// An interned type: one pointer, compared by address. The parts of a nested type are always
// nullable. A default-constructed DataType is false, and means "not resolved yet".
class DataType {
 public:
  static constexpr int max_precision = 38;
  static constexpr int max_narrow_precision = 18;

  DataType() = default;
  // A type with no parameters. An interval gets its widest range of units.
  DataType(TypeId id);  // NOLINT(google-explicit-constructor)
  // Throws unless 0 <= scale <= precision <= 38.
  static DataType decimal(int precision, int scale);
  static DataType interval(IntervalUnit first, IntervalUnit last);
  static DataType array(DataType element);
  static DataType map(DataType key, DataType value);
  static DataType structure(std::vector<Field> fields);
  // A user-defined type: a name over `storage`, whose id and parameters it reports as its own.
  static DataType named(std::string name, DataType storage);

  explicit operator bool() const { return info_ != nullptr; }
  TypeId id() const { return info_->id; }
  bool is(TypeId id) const { return info_ && info_->id == id; }
  Storage storage() const { return info_->storage; }

  int precision() const { return info_->precision; }
  int scale() const { return info_->scale; }
  IntervalUnit first_unit() const { return info_->first_unit; }
  IntervalUnit last_unit() const { return info_->last_unit; }
  // Of an array; of a map, struct<key, value>.
  DataType element() const;
  DataType key() const;
  DataType value() const;
  std::span<const Field> fields() const;
  // Empty unless the type is user-defined.
  std::string_view user_name() const;
  DataType without_name() const;

  bool is_integral() const { return id() >= TypeId::tinyint && id() <= TypeId::bigint; }
  bool is_floating() const { return is(TypeId::float32) || is(TypeId::float64); }
  bool is_numeric() const { return id() >= TypeId::tinyint && id() <= TypeId::decimal; }
  bool is_datetime() const { return id() >= TypeId::date && id() <= TypeId::timestamp_ntz; }
  bool is_interval() const {
    return is(TypeId::year_month_interval) || is(TypeId::day_time_interval);
  }
  bool is_nested() const { return id() >= TypeId::array; }
  // Whether values can be compared and be keys: anything that holds no map.
  bool is_orderable() const;

  bool operator==(const DataType&) const = default;
  template <class State>
  friend State AbslHashValue(State state, DataType type) {
    return State::combine(std::move(state), type.info_);
  }

 private:
  struct Info {
    TypeId id;
    Storage storage;
    uint8_t precision = 0;
    uint8_t scale = 0;
    IntervalUnit first_unit{};
    IntervalUnit last_unit{};
  };
  struct Interned;

  const Info* info_ = nullptr;
};

struct Field {
  std::string name;
  DataType type;
  bool nullable = true;

  bool operator==(const Field&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const Field& field) {
    return State::combine(std::move(state), field.name, field.type, field.nullable);
  }
};
using Schema = std::vector<Field>;

// Spark's catalogString: `decimal(10,2)`, `array<struct<a:int>>`.
std::string to_string(DataType type);
// As SQL and error messages spell it: `DECIMAL(10,2)`, `ARRAY<STRUCT<a: INT>>`.
std::string to_sql(DataType type);
// `name type`, with ` NOT NULL` where that holds.
std::string to_string(const Field& field);

void write_field(FieldWriter& out, DataType type);
void read_field(FieldReader& in, DataType& type);
void write_field(FieldWriter& out, const Field& field);
void read_field(FieldReader& in, Field& field);

}  // namespace graft
