#include "graft/plugins/postgres/types.h"

#include <fmt/format.h>

#include <algorithm>

namespace graft::postgres {
namespace {

struct BuiltIn {
  Oid oid;
  Oid array_oid;
  TypeId id;
  std::string_view name;
};

constexpr BuiltIn built_ins[] = {
    {16, 1000, TypeId::boolean, "boolean"},
    {21, 1005, TypeId::smallint, "smallint"},
    {23, 1007, TypeId::integer, "integer"},
    {20, 1016, TypeId::bigint, "bigint"},
    {700, 1021, TypeId::float32, "real"},
    {701, 1022, TypeId::float64, "double precision"},
    {1700, 1231, TypeId::decimal, "numeric"},
    {text_oid, 1009, TypeId::string, "text"},
    {varchar_oid, 1015, TypeId::string, "varchar"},
    {char_oid, 1014, TypeId::string, "bpchar"},
    {17, 1001, TypeId::binary, "bytea"},
    {1082, 1182, TypeId::date, "date"},
    {1184, 1185, TypeId::timestamp, "timestamptz"},
    {1114, 1115, TypeId::timestamp_ntz, "timestamp"},
};

// Spark's, for a numeric that does not say how many digits it has.
constexpr int default_scale = 18;

DataType decimal_for(int modifier) {
  constexpr int most = DataType::max_precision;
  if (modifier < 0) return DataType::decimal(most, default_scale);
  // After a header of 4: the precision, and a signed scale in the low 11 bits.
  const int precision = (modifier - 4) >> 16;
  const int scale = (((modifier - 4) & 0x7FF) ^ 0x400) - 0x400;
  const int fraction = std::max(scale, 0);
  const int digits = std::max(precision - scale, 0) + fraction;
  return digits <= most ? DataType::decimal(digits, fraction)
                        : DataType::decimal(most, std::min(fraction, default_scale));
}

const BuiltIn* built_in(DataType type) {
  const auto* found = std::ranges::find(built_ins, type.id(), &BuiltIn::id);
  return found == std::end(built_ins) ? nullptr : found;
}

}  // namespace

DataType type_for(Oid oid, int modifier) {
  for (const BuiltIn& type : built_ins) {
    if (oid == type.array_oid) return DataType::array(type_for(type.oid, modifier));
    if (oid == type.oid) return type.id == TypeId::decimal ? decimal_for(modifier) : type.id;
  }
  return {};
}

Oid oid_for(DataType type) { return built_in(type) ? built_in(type)->oid : 0; }

std::string name_for(DataType type) {
  switch (type.id()) {
    case TypeId::tinyint:
      return "smallint";
    case TypeId::decimal:
      return fmt::format("numeric({},{})", type.precision(), type.scale());
    case TypeId::array: {
      const std::string element = type.element().is_nested() ? "" : name_for(type.element());
      return element.empty() ? "" : element + "[]";
    }
    default:
      return std::string(built_in(type) ? built_in(type)->name : "");
  }
}

}  // namespace graft::postgres
