#include "graft/plugins/csv/values/cell_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/text.h"

namespace graft::csv {

using enum TypeId;

CellReader::CellReader(const Options& options, absl::TimeZone session_zone)
    : temporal_(options, session_zone),
      zone_(parse_time_zone(options.text("timeZone").value_or("")).value_or(session_zone)),
      is_utc_(zone_.name() == "UTC" || zone_.name() == "Etc/UTC"),
      null_(options.text("nullValue")),
      null_looks_typed_(null_ && (std::ranges::any_of(*null_, absl::ascii_isdigit) ||
                                  parse_boolean(*null_).has_value())),
      empty_(options.text("emptyValue").value_or("")),
      non_numbers_{{{options.text("nanValue").value_or("NaN"), NAN},
                    {options.text("positiveInf").value_or("Inf"), INFINITY},
                    {options.text("negativeInf").value_or("-Inf"), -INFINITY}}},
      prefers_date_(options.flag("preferdate", true)) {}

std::optional<Value> CellReader::read(std::string_view cell, DataType type) const {
  if (cell.empty() && cell.data() != nullptr) cell = empty_;
  if (cell.data() == nullptr || cell == null_.value_or("") || type.is(null)) {
    return Value::null(type);
  }
  if (type.is_datetime() || type.is_interval()) {
    const auto stored = temporal_.parse(cell, type);
    return stored ? std::optional(Value::of_integer(type, *stored)) : std::nullopt;
  }
  if (const auto number = type.is_floating() ? non_number(cell) : std::nullopt) {
    return Value::of_real(type, *number);
  }
  if (type.is(boolean) && !absl::EqualsIgnoreCase(cell, "true") &&
      !absl::EqualsIgnoreCase(cell, "false")) {
    return std::nullopt;
  }
  const bool is_exact = type.is_integral() || type.is(decimal);
  if (is_exact && absl::StripAsciiWhitespace(cell) != cell) return std::nullopt;
  if (type.is(decimal)) return parse_value(absl::StrReplaceAll(cell, {{",", ""}}), type, {});
  return parse_value(cell, type, {});
}

std::optional<double> CellReader::non_number(std::string_view cell) const {
  for (const auto& [text, number] : non_numbers_) {
    if (cell == text) return number;
  }
  return std::nullopt;
}

int64_t CellReader::zoned_instant_of(int64_t local) const {
  const CivilDate date = civil_date(day_of(local));
  const int64_t second = floor_modulo(local, micros_per_day) / micros_per_second;
  const absl::CivilSecond civil(date.year, date.month, date.day, second / 3600, second / 60 % 60,
                                second % 60);
  // Where the clocks change, the offset from before the change applies, as in CAST.
  return absl::ToUnixMicros(zone_.At(civil).pre) + floor_modulo(local, micros_per_second);
}

}  // namespace graft::csv
