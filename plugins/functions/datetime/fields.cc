// extract, and the functions that give one field of a date, a timestamp or an interval.

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <optional>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/datetime/clock.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

enum class Part : uint8_t {
  year,
  year_of_week,
  quarter,
  month,
  week,
  day,
  day_of_week,
  iso_day_of_week,
  day_of_year,
  hour,
  minute,
  second,
};

constexpr int64_t part_of_date(Part part, int64_t days) {
  // An ISO week belongs to the year of its Thursday.
  if (part == Part::week || part == Part::year_of_week) days += 3 - weekday(days);
  const CivilDate date = civil_date(days);
  const int64_t days_into_year = days - days_since_epoch({date.year, 1, 1});
  switch (part) {
    case Part::quarter:
      return (date.month + 2) / 3;
    case Part::month:
      return date.month;
    case Part::week:
      return days_into_year / 7 + 1;
    case Part::day:
      return date.day;
    case Part::day_of_week:
      return weekday(days + 1) + 1;
    case Part::iso_day_of_week:
      return weekday(days) + 1;
    case Part::day_of_year:
      return days_into_year + 1;
    default:
      return date.year;
  }
}

// Each kernel here takes a Variadic, because the source comes last: after the field's name in
// `extract`, and alone in `year`.
template <Part Wanted>
struct DatePart {
  static constexpr bool plain = true;

  Status operator()(int32_t& out, Variadic<int32_t> arguments) const {
    out = static_cast<int32_t>(part_of_date(Wanted, arguments[source]));
    return Status::ok;
  }

  size_t source;
};

// A run of digits of an integer in mixed radix: `x % modulus / divisor`.
struct Digit {
  int64_t modulus;
  int64_t divisor;
};

template <class Out, int64_t Modulus, int64_t Divisor>
struct TimePart {
  Status operator()(Out& out, Variadic<int64_t> arguments) const {
    const int64_t local = clock.to_local(arguments[source]);
    out = static_cast<Out>(static_cast<uint64_t>(floor_modulo(local, Modulus)) / Divisor);
    return Status::ok;
  }

  size_t source;
  Clock clock;
};

template <class In, class Out>
struct IntervalPart {
  static constexpr bool plain = true;

  Status operator()(Out& out, Variadic<In> arguments) const {
    const int64_t x = arguments[source];
    out = static_cast<Out>((digit.modulus == 0 ? x : x % digit.modulus) / digit.divisor);
    return Status::ok;
  }

  size_t source;
  Digit digit;
};

template <class Out>
struct CalendarPart {
  Status operator()(Out& out, const StringRef& /*name*/, std::string_view bytes) const {
    const auto interval = CalendarInterval::from_bytes(bytes);
    const int64_t x = part <= Part::month ? interval.months : interval.micros;
    const int64_t days = part == Part::day ? interval.days : 0;
    out = static_cast<Out>(days + (digit.modulus == 0 ? x : x % digit.modulus) / digit.divisor);
    return Status::ok;
  }

  Part part;
  Digit digit;
};

namespace {

// In the order of Part.
constexpr std::array<std::string_view, 12> spellings = {"year y years yr yrs",
                                                        "yearofweek",
                                                        "quarter qtr",
                                                        "month mon mons months",
                                                        "week w weeks",
                                                        "day d days",
                                                        "dayofweek dow",
                                                        "dayofweek_iso dow_iso",
                                                        "doy",
                                                        "hour h hours hr hrs",
                                                        "minute m min mins minutes",
                                                        "second s sec seconds secs"};

std::optional<Part> find_part(std::string_view name) {
  const std::string wanted = absl::AsciiStrToLower(name);
  for (size_t i = 0; i < spellings.size(); ++i) {
    for (const std::string_view spelling : absl::StrSplit(spellings[i], ' ')) {
      if (spelling == wanted) return static_cast<Part>(i);
    }
  }
  return std::nullopt;
}

bool interval_has(DataType type, Part part) {
  constexpr std::array parts = {Part::year, Part::month,  Part::day,
                                Part::hour, Part::minute, Part::second};
  const auto unit = static_cast<IntervalUnit>(std::ranges::find(parts, part) - parts.begin());
  if (is_calendar_interval(type)) return unit <= IntervalUnit::second;
  return unit >= type.first_unit() && unit <= type.last_unit();
}

Digit digit_of(Part part) {
  switch (part) {
    case Part::year:
      return {0, 12};
    case Part::month:
      return {12, 1};
    case Part::day:
      return {0, micros_per_day};
    case Part::hour:
      return {micros_per_day, micros_per_hour};
    case Part::minute:
      return {micros_per_hour, micros_per_minute};
    default:
      return {micros_per_minute, 1};
  }
}

DataType source_type(Part part, const Arguments& arguments, size_t i) {
  if (part < Part::hour) return arguments.as(i, TypeId::date);
  if (arguments.type(i).is(TypeId::timestamp_ntz)) return arguments.type(i);
  return arguments.as(i, TypeId::timestamp);
}

template <size_t... Index>
KernelPtr bind_date_part(Part part, const Binding& binding, std::index_sequence<Index...>) {
  constexpr std::array binders = {+[](const Binding& binding) {
    return make_kernel(binding, DatePart<static_cast<Part>(Index)>{binding.arguments.size() - 1});
  }...};
  return binders[static_cast<size_t>(part)](binding);
}

KernelPtr bind_part(Part part, const Binding& binding) {
  const size_t source = binding.arguments.size() - 1;
  const DataType type = argument_type(binding, source);
  if (type.is(TypeId::date)) {
    return bind_date_part(part, binding, std::make_index_sequence<size_t(Part::hour)>());
  }
  const Digit digit = digit_of(part);
  if (is_calendar_interval(type)) {
    return with_integer(binding.result, [&]<class Out>(Out) {
      return make_kernel(binding, CalendarPart<Out>{part, digit});
    });
  }
  if (type.is_interval()) {
    return with_temporal(type, [&]<class In>(In) {
      return with_integer(binding.result, [&]<class Out>(Out) {
        return make_kernel(binding, IntervalPart<In, Out>{source, digit});
      });
    });
  }
  const auto bind = [&]<class K>(std::type_identity<K>) {
    return make_kernel(binding, K{source, {type, binding.settings}});
  };
  if (part == Part::hour) {
    return bind(std::type_identity<TimePart<int32_t, micros_per_day, micros_per_hour>>());
  }
  if (part == Part::minute) {
    return bind(std::type_identity<TimePart<int32_t, micros_per_hour, micros_per_minute>>());
  }
  // `second` gives whole seconds, and `extract` the fraction too.
  if (binding.result.is_integral()) {
    return bind(std::type_identity<TimePart<int32_t, micros_per_minute, micros_per_second>>());
  }
  return bind(std::type_identity<TimePart<int64_t, micros_per_minute, 1>>());
}

Signature resolve_extract(const Arguments& arguments) {
  arguments.expect_count(2);
  if (arguments[0].is(Literal) && !constant_value(arguments[0])) {
    return {.parameters = arguments.types(), .result = TypeId::float64, .can_fail = false};
  }
  const std::string& name = arguments.constant(0, TypeId::string).bytes();
  const std::optional<Part> part = find_part(name);
  const DataType type = arguments.type(1);
  const bool of_interval = type.is_interval() || is_calendar_interval(type);
  if (!part || (of_interval && !interval_has(type, *part))) {
    throw Error("INVALID_EXTRACT_FIELD",
                fmt::format("There is no field `{}` in {}.", name, to_sql(type)));
  }
  DataType result = TypeId::integer;
  if (of_interval && digit_of(*part).modulus != 0) result = TypeId::tinyint;
  if (part == Part::second) result = DataType::decimal(8, 6);
  return {.parameters = {TypeId::string, of_interval ? type : source_type(*part, arguments, 1)},
          .result = result,
          .can_fail = false};
}

KernelPtr bind_extract(const Binding& binding) {
  const Value* name = constant_value(binding.arguments[0]);
  const std::optional<Part> part = name ? find_part(name->bytes()) : std::nullopt;
  return part ? bind_part(*part, binding) : null_kernel(binding.result);
}

void define_part(Module& module, Names names, Part part) {
  const auto resolve = [part](const Arguments& arguments) {
    arguments.expect_count(1);
    return Signature{.parameters = {source_type(part, arguments, 0)},
                     .result = TypeId::integer,
                     .can_fail = false};
  };
  define_function(module, names, resolve, std::bind_front(bind_part, part));
}

}  // namespace

void define_datetime_fields(Module& module) {
  define_function(module, {"extract", "date_part", "datepart"}, resolve_extract, bind_extract);
  define_part(module, {"year"}, Part::year);
  define_part(module, {"quarter"}, Part::quarter);
  define_part(module, {"month"}, Part::month);
  define_part(module, {"weekofyear"}, Part::week);
  define_part(module, {"day", "dayofmonth"}, Part::day);
  define_part(module, {"dayofweek"}, Part::day_of_week);
  define_part(module, {"dayofyear"}, Part::day_of_year);
  define_part(module, {"hour"}, Part::hour);
  define_part(module, {"minute"}, Part::minute);
  define_part(module, {"second"}, Part::second);
}

}  // namespace graft::functions
