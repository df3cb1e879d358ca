// How types are spelled.

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "graft/algebra/data/type.h"
#include "graft/algebra/user_types/unions.h"

namespace graft {
namespace {

constexpr std::array<std::string_view, 14> scalar_names = {
    "void",   "boolean", "tinyint", "smallint", "int",  "bigint",    "float",
    "double", "decimal", "string",  "binary",   "date", "timestamp", "timestamp_ntz"};

std::string_view unit_name(IntervalUnit unit) {
  constexpr std::array names = {"year", "month", "day", "hour", "minute", "second"};
  return names[static_cast<size_t>(unit)];
}

std::string quote_if_needed(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, is_plain)) {
    return name;
  }
  return fmt::format("`{}`", absl::StrReplaceAll(name, {{"`", "``"}}));
}

}  // namespace

std::string to_string(DataType type) {
  if (!type) return "unresolved";
  if (!type.user_name().empty()) return std::string(type.user_name());
  switch (type.id()) {
    case TypeId::decimal:
      return fmt::format("decimal({},{})", type.precision(), type.scale());
    case TypeId::year_month_interval:
    case TypeId::day_time_interval: {
      const auto first = unit_name(type.first_unit());
      const auto last = unit_name(type.last_unit());
      return first == last ? fmt::format("interval {}", first)
                           : fmt::format("interval {} to {}", first, last);
    }
    case TypeId::array:
      return fmt::format("array<{}>", to_string(type.element()));
    case TypeId::map:
      return fmt::format("map<{},{}>", to_string(type.key()), to_string(type.value()));
    case TypeId::structure: {
      const auto spell = [](std::string* out, const Field& field) {
        *out += field.name + ":" + to_string(field.type);
      };
      return fmt::format("struct<{}>", absl::StrJoin(type.fields(), ",", spell));
    }
    default:
      return std::string(scalar_names[static_cast<size_t>(type.id())]);
  }
}

std::string to_sql(DataType type) {
  if (is_union(type)) {
    const auto spell = [](std::string* out, const Field& member) {
      const bool is_usual = member.name == default_member_name(member.type);
      *out += (is_usual ? "" : quote_if_needed(member.name) + ": ") + to_sql(member.type);
    };
    return fmt::format("UNION<{}>", absl::StrJoin(members_of(type), ", ", spell));
  }
  if (!type || !type.is_nested() || !type.user_name().empty()) {
    return absl::AsciiStrToUpper(to_string(type));
  }
  if (type.is(TypeId::array)) return fmt::format("ARRAY<{}>", to_sql(type.element()));
  if (type.is(TypeId::map)) {
    return fmt::format("MAP<{}, {}>", to_sql(type.key()), to_sql(type.value()));
  }
  const auto spell = [](std::string* out, const Field& field) {
    *out += quote_if_needed(field.name) + ": " + to_sql(field.type);
  };
  return fmt::format("STRUCT<{}>", absl::StrJoin(type.fields(), ", ", spell));
}

std::string to_string(const Field& field) {
  return fmt::format("{} {}{}", field.name, to_string(field.type),
                     field.nullable ? "" : " NOT NULL");
}

}  // namespace graft
