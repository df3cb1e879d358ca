#pragma once

// Avro's own schemas.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::avro {

enum class Kind : uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  bytes,
  string,
  fixed,
  enumeration,
  record,
  array,
  map,
  choice,  // a union
};

struct Type;
using TypeRef = std::shared_ptr<const Type>;

struct Member {
  std::string name;
  TypeRef type;
  std::vector<std::string> aliases{};
  std::optional<std::string> default_value{};  // encoded; only in a reader's schema
};

struct Type {
  Kind kind = Kind::null;
  std::string name{};  // of a record, an enum or a fixed, without its namespace
  std::vector<std::string> aliases{};
  std::string logical{};  // `logicalType`, or Spark's name for an interval
  int64_t precision = 0;  // of a decimal
  int64_t scale = 0;
  uint64_t size = 0;  // of a fixed
  std::vector<std::string> symbols{};
  std::optional<std::string> default_symbol{};
  std::vector<Member> members{};
  std::vector<TypeRef> branches{};
  TypeRef items{};  // of an array, or a map's values

  uint64_t min_bytes = 1;  // that a value takes
  // With every reference to a named type written out.
  size_t depth = 1;
  size_t count = 1;

  bool is_decimal() const { return precision > 0; }
};

// Where Spark names the SQL type of a number that is an interval.
inline constexpr auto sql_type_property = "spark.sql.catalyst.type";

TypeRef parse_schema(std::string_view text);
// With its fields' defaults.
TypeRef parse_reader_schema(std::string_view text);

// For messages: `long (timestamp-millis)`, `record Address`.
std::string describe(const Type& type);

// The bytes that hold any decimal of so many digits.
uint64_t bytes_for_digits(int64_t precision);

}  // namespace graft::avro
