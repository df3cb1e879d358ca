#include "graft/algebra/data/coercion.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/user_types/casts.h"

namespace graft {
namespace {

bool is_exact(DataType type) { return type.is_integral() || type.is(TypeId::decimal); }
int integral_digits(DataType decimal) { return decimal.precision() - decimal.scale(); }

// Whether two nested types have one shape, and `holds` for each pair of their parts.
bool all_parts(DataType a, DataType b, bool (*holds)(DataType, DataType)) {
  if (a.id() != b.id()) return false;
  if (a.is(TypeId::structure)) {
    return std::ranges::equal(a.fields(), b.fields(), holds, &Field::type, &Field::type);
  }
  return holds(a.element(), b.element());
}

DataType common_number(DataType a, DataType b) {
  if (a.is_floating() || b.is_floating()) return TypeId::float64;
  if (a.is_integral() && b.is_integral()) return std::max(a.id(), b.id());
  a = as_decimal(a);
  b = as_decimal(b);
  const int digits = std::max(integral_digits(a), integral_digits(b));
  const int scale = std::min(std::max(a.scale(), b.scale()), DataType::max_precision - digits);
  return DataType::decimal(digits + scale, scale);
}

DataType common_with_string(DataType other) {
  if (other.is_integral()) return TypeId::bigint;
  if (other.is_numeric()) return TypeId::float64;
  // A string does not tell which units it is in.
  return other.is_interval() || other.is_nested() ? DataType() : other;
}

DataType common_nested(DataType a, DataType b) {
  if (a.is(TypeId::array)) {
    const DataType element = common_type(a.element(), b.element());
    return element ? DataType::array(element) : DataType();
  }
  if (a.is(TypeId::map)) {
    const DataType key = common_type(a.key(), b.key());
    const DataType value = common_type(a.value(), b.value());
    if (!key || !value || cast_can_fail(a.key(), key) || cast_can_fail(b.key(), key)) return {};
    return DataType::map(key, value);
  }
  if (a.fields().size() != b.fields().size()) return {};
  Schema fields;
  for (const Field& left : a.fields()) {
    const Field& right = b.fields()[fields.size()];
    const DataType type = common_type(left.type, right.type);
    if (!type || !absl::EqualsIgnoreCase(left.name, right.name)) return {};
    fields.push_back({left.name, type});
  }
  return DataType::structure(std::move(fields));
}

bool fits_decimal(DataType from, DataType to) {
  if (from.is(TypeId::boolean)) return integral_digits(to) >= 1;
  if (!is_exact(from)) return false;
  from = as_decimal(from);
  const int carry = to.scale() < from.scale() ? 1 : 0;  // 9.9 rounds to 10
  return integral_digits(to) >= integral_digits(from) + carry;
}

bool fits_integral(DataType from, DataType to) {
  if (from.is(TypeId::boolean)) return true;
  if (from.is_integral()) return from.id() <= to.id();
  if (from.is(TypeId::decimal)) {
    const int digits = to.is(TypeId::bigint) ? 19 : as_decimal(to).precision();
    return integral_digits(from) < digits;
  }
  return !from.is_floating() && to.is(TypeId::bigint);
}

bool cast_is_safe(DataType from, DataType to) {
  if (is_user_cast(from, to)) return false;
  from = from.without_name();
  to = to.without_name();
  if (from == to || from.is(TypeId::null) || to.is(TypeId::string)) return true;
  if (from.is_nested() || to.is_nested()) return all_parts(from, to, cast_is_safe);
  if (from.is(TypeId::string)) return to.is(TypeId::binary);
  if (to.is(TypeId::decimal)) return fits_decimal(from, to);
  if (to.is_integral()) return fits_integral(from, to);
  // The latest dates lie beyond the latest timestamps.
  if (to.is(TypeId::timestamp) || to.is(TypeId::timestamp_ntz) || to.is_interval()) {
    return from.id() == to.id();
  }
  return true;
}

}  // namespace

DataType common_type(DataType a, DataType b) {
  if (!a || !b) return {};
  if (a == b || b.is(TypeId::null)) return a;
  if (a.is(TypeId::null)) return b;
  if (!a.user_name().empty() || !b.user_name().empty()) {
    if (is_implicit_user_cast(a, b)) return b;
    return is_implicit_user_cast(b, a) ? a : DataType();
  }
  if (a.is_numeric() && b.is_numeric()) return common_number(a, b);
  if (a.is(TypeId::string)) return common_with_string(b);
  if (b.is(TypeId::string)) return common_with_string(a);
  if (a.is_datetime() && b.is_datetime()) {
    const bool zoned = a.is(TypeId::timestamp) || b.is(TypeId::timestamp);
    return zoned ? TypeId::timestamp : TypeId::timestamp_ntz;
  }
  if (a.id() != b.id()) return {};
  if (a.is_interval()) {
    return DataType::interval(std::min(a.first_unit(), b.first_unit()),
                              std::max(a.last_unit(), b.last_unit()));
  }
  return common_nested(a, b);
}

DataType common_type(std::span<const DataType> types) {
  DataType common = TypeId::null;
  for (const DataType type : types) common = common_type(common, type);
  return common;
}

bool can_cast(DataType from, DataType to) {
  if (is_user_cast(from, to)) return find_user_cast(from, to).has_value();
  if (is_calendar_interval(from) != is_calendar_interval(to)) {
    return from.is(TypeId::null) || from.is(TypeId::string) || to.is(TypeId::string);
  }
  from = from.without_name();
  to = to.without_name();
  if (from == to || from.is(TypeId::null) || to.is(TypeId::string)) return true;
  if (from.is_nested() || to.is_nested()) return all_parts(from, to, can_cast);
  if (from.is(TypeId::string)) return !to.is(TypeId::null);
  if (from.is_interval()) return from.id() == to.id() || is_exact(to);
  if (to.is_interval()) return is_exact(from);
  if (from.is_datetime() && to.is_datetime()) return true;
  const auto meets_numbers = [](DataType type) {
    return type.is_numeric() || type.is(TypeId::boolean) || type.is(TypeId::timestamp);
  };
  return (from.is_numeric() && meets_numbers(to)) || (meets_numbers(from) && to.is_numeric());
}

bool can_cast_implicitly(DataType from, DataType to) {
  if (from == TypeId::string && to.user_name().empty()) {
    return !to.is_nested() && !to.is(TypeId::null);
  }
  return can_store(from, to);
}

bool can_store(DataType from, DataType to) {
  if (from == to || from.is(TypeId::null)) return true;
  if (!from.user_name().empty() || !to.user_name().empty()) return is_implicit_user_cast(from, to);
  if (from.is_nested() || to.is_nested()) return all_parts(from, to, can_store);
  // Spark stores an interval only in its own type. Any that loses nothing is as good.
  if (from.is_interval() && from.id() == to.id()) return from.last_unit() <= to.last_unit();
  return to.is(TypeId::string) || (from.is_numeric() && to.is_numeric()) ||
         (from.is_datetime() && to.is_datetime());
}

bool cast_can_fail(DataType from, DataType to) { return !cast_is_safe(from, to); }

DataType as_decimal(DataType type) {
  switch (type.id()) {
    case TypeId::tinyint:
      return DataType::decimal(3, 0);
    case TypeId::smallint:
      return DataType::decimal(5, 0);
    case TypeId::integer:
      return DataType::decimal(10, 0);
    case TypeId::bigint:
      return DataType::decimal(20, 0);
    case TypeId::decimal:
      return type;
    default:
      return {};
  }
}

DataType fit_decimal(int precision, int scale) {
  constexpr int least_scale = 6;
  if (precision <= DataType::max_precision) return DataType::decimal(precision, scale);
  const int room = DataType::max_precision - (precision - scale);
  return DataType::decimal(DataType::max_precision, std::max(room, std::min(scale, least_scale)));
}

}  // namespace graft
