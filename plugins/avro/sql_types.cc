#include "graft/plugins/avro/sql_types.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/interval_names.h"
#include "graft/plugins/avro/fault.h"
#include "graft/plugins/avro/names.h"

namespace graft::avro {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view member_prefix = "member";

bool is_value(const TypeRef& branch) { return branch->kind != Kind::null; }

DataType number_type(const Type& type) {
  const std::string_view logical = type.logical;
  const DataType plain = type.kind == Kind::int32 ? TypeId::integer : TypeId::bigint;
  if (logical.empty()) return plain;
  if (type.kind == Kind::int32) {
    if (logical == "date") return TypeId::date;
    return interval_named(logical, TypeId::year_month_interval).value_or(plain);
  }
  if (logical == "timestamp-millis" || logical == "timestamp-micros") return TypeId::timestamp;
  if (logical == "local-timestamp-millis" || logical == "local-timestamp-micros") {
    return TypeId::timestamp_ntz;
  }
  return interval_named(logical, TypeId::day_time_interval).value_or(plain);
}

DataType bytes_type(const Type& type) {
  if (!type.is_decimal()) return TypeId::binary;
  if (type.precision > DataType::max_precision) {
    throw Fault("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                fmt::format("it has a {}, and SQL allows 38 digits", describe(type)));
  }
  return DataType::decimal(static_cast<int>(type.precision), static_cast<int>(type.scale));
}

DataType choice_type(const Type& choice) {
  Schema members;
  for (size_t i = 0; i < choice.branches.size(); ++i) {
    const TypeRef& branch = choice.branches[i];
    if (is_value(branch)) members.push_back({member_name(choice, i), sql_type(*branch)});
  }
  if (members.size() <= 1) return members.empty() ? TypeId::null : members[0].type;
  if (has_members(choice)) return DataType::structure(std::move(members));
  return members[0].type.is_floating() ? TypeId::float64 : TypeId::bigint;
}

DataType merged_fields(DataType a, DataType b, const std::string& path) {
  Schema fields(a.fields().begin(), a.fields().end());
  const NameIndex known(fields);
  const NameIndex added(b.fields());
  for (size_t i = 0; i < b.fields().size(); ++i) {
    const Field& field = b.fields()[i];
    const auto found = known.find(field.name);
    if (found && added.find(fields[*found].name) == i) {
      fields[*found].type = merged(fields[*found].type, field.type, path_to(path, field.name));
    } else {
      fields.push_back(field);
    }
  }
  return DataType::structure(std::move(fields));
}

void check_name(const std::string& name) {
  const auto fits = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_' || c > 0x7f; };
  if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, fits)) return;
  throw Fault("INVALID_COLUMN_NAME_AS_PATH",
              fmt::format("the name `{}` must be of letters, digits and `_`, and not start with a "
                          "digit; rename it with an alias",
                          name));
}

Json nullable(Json type) { return type == "null" ? type : Json::array({std::move(type), "null"}); }

Json avro_type(DataType type, const std::string& name, const std::string& space);

// A record is named after its field, in the namespace of the records around it.
Json record_of(std::span<const Field> fields, const std::string& name, const std::string& space) {
  Json record = {{"type", "record"}, {"name", name}};
  if (!space.empty()) record["namespace"] = space;
  Json& members = record["fields"] = Json::array();
  for (const Field& field : fields) {
    check_name(field.name);
    const Json type = avro_type(field.type, field.name, path_to(space, name));
    members.push_back({{"name", field.name}, {"type", field.nullable ? nullable(type) : type}});
  }
  return record;
}

Json avro_type(DataType type, const std::string& name, const std::string& space) {
  const auto logical = [](const char* plain, const char* meaning) {
    return Json{{"type", plain}, {"logicalType", meaning}};
  };
  switch (type.id()) {
    case TypeId::null:
      return "null";
    case TypeId::boolean:
      return "boolean";
    case TypeId::tinyint:
    case TypeId::smallint:
    case TypeId::integer:
      return "int";
    case TypeId::bigint:
      return "long";
    case TypeId::float32:
      return "float";
    case TypeId::float64:
      return "double";
    case TypeId::decimal:
      return {{"type", "fixed"},
              {"name", "fixed"},
              {"namespace", path_to(space, name)},
              {"size", bytes_for_digits(type.precision())},
              {"logicalType", "decimal"},
              {"precision", type.precision()},
              {"scale", type.scale()}};
    case TypeId::string:
      return "string";
    case TypeId::binary:
      if (is_calendar_interval(type)) break;
      return "bytes";
    case TypeId::date:
      return logical("int", "date");
    case TypeId::timestamp:
      return logical("long", "timestamp-micros");
    case TypeId::timestamp_ntz:
      return logical("long", "local-timestamp-micros");
    case TypeId::year_month_interval:
    case TypeId::day_time_interval:
      return {{"type", type.storage() == Storage::i32 ? "int" : "long"},
              {sql_type_property, to_string(type.without_name())}};
    case TypeId::array:
      return {{"type", "array"}, {"items", nullable(avro_type(type.element(), name, space))}};
    case TypeId::map:
      if (!type.key().is(TypeId::string)) break;
      return {{"type", "map"}, {"values", nullable(avro_type(type.value(), name, space))}};
    case TypeId::structure:
      return record_of(type.fields(), name, space);
  }
  throw Fault("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
              fmt::format("it cannot hold `{}` of the type {}", name, to_sql(type)));
}

}  // namespace

DataType sql_type(const Type& type) {
  switch (type.kind) {
    case Kind::null:
      return TypeId::null;
    case Kind::boolean:
      return TypeId::boolean;
    case Kind::int32:
    case Kind::int64:
      return number_type(type);
    case Kind::float32:
      return TypeId::float32;
    case Kind::float64:
      return TypeId::float64;
    case Kind::bytes:
    case Kind::fixed:
      return bytes_type(type);
    case Kind::string:
    case Kind::enumeration:
      return TypeId::string;
    case Kind::array:
      return DataType::array(sql_type(*type.items));
    case Kind::map:
      return DataType::map(TypeId::string, sql_type(*type.items));
    case Kind::choice:
      return choice_type(type);
    case Kind::record:
      break;
  }
  Schema fields;
  for (const Member& member : type.members) fields.push_back({member.name, sql_type(*member.type)});
  return DataType::structure(std::move(fields));
}

DataType row_type(const Type& type) {
  const DataType row = sql_type(type);
  if (row.is(TypeId::structure)) return row;
  throw Fault("INVALID_AVRO_SCHEMA",
              fmt::format("its rows are of the type {}, and not records", describe(type)));
}

DataType merged(DataType a, DataType b, const std::string& path) {
  if (a == b || b.is(TypeId::null)) return a;
  if (a.is(TypeId::null)) return b;
  if (a.id() == b.id()) {
    if (a.is(TypeId::structure)) return merged_fields(a, b, path);
    if (a.is(TypeId::array)) return DataType::array(merged(a.element(), b.element(), path));
    if (a.is(TypeId::map)) return DataType::map(a.key(), merged(a.value(), b.value(), path));
    if (a.is(TypeId::decimal)) {
      const int scale = std::max(a.scale(), b.scale());
      const int digits = scale + std::max(a.precision() - a.scale(), b.precision() - b.scale());
      if (digits <= DataType::max_precision) return DataType::decimal(digits, scale);
    }
  }
  const TypeId low = std::min(a.id(), b.id());
  const TypeId high = std::max(a.id(), b.id());
  if (low == TypeId::string && high == TypeId::binary) return high;
  // A double would round a long.
  if (low >= TypeId::integer && low != TypeId::bigint && high <= TypeId::float64) {
    return high == TypeId::bigint ? high : TypeId::float64;
  }
  throw Fault("CANNOT_MERGE_SCHEMAS", fmt::format("`{}` is {} in it, but {} in an earlier file",
                                                  path, to_sql(b), to_sql(a)));
}

bool has_members(const Type& choice) {
  std::vector<Kind> kinds;
  for (const TypeRef& branch : choice.branches) {
    if (is_value(branch)) kinds.push_back(branch->kind);
    if (kinds.size() > 2) return true;
  }
  std::ranges::sort(kinds);
  return kinds.size() == 2 && kinds != std::vector{Kind::int32, Kind::int64} &&
         kinds != std::vector{Kind::float32, Kind::float64};
}

std::string member_name(const Type& choice, size_t branch) {
  const auto before = std::span(choice.branches).first(branch);
  return fmt::format("{}{}", member_prefix, std::ranges::count_if(before, is_value));
}

bool holds_members(DataType type) {
  return type.is(TypeId::structure) && std::ranges::all_of(type.fields(), [](const Field& field) {
           return absl::AsciiStrToLower(field.name).starts_with(member_prefix);
         });
}

std::string schema_for(const Schema& columns, const std::string& record_name,
                       const std::string& record_namespace) {
  check_name(record_name);
  if (!record_namespace.empty()) {
    for (const auto part : absl::StrSplit(record_namespace, '.')) check_name(std::string(part));
  }
  return record_of(columns, record_name, record_namespace).dump();
}

}  // namespace graft::avro
