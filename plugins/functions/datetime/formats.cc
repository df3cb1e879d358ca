// Dates and timestamps to text and back, by a pattern.

#include "graft/plugins/functions/datetime/formats.h"

#include <string>

#include "graft/algebra/data/text/calendar_names.h"
#include "graft/plugins/functions/casts/cast.h"
#include "graft/plugins/functions/datetime/epochs.h"
#include "graft/plugins/functions/datetime/prepared.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

// The argument is a timestamp, or seconds since 1970.
struct WriteTimestamp {
  explicit WriteTimestamp(const Binding& binding)
      : pattern(binding, 1, DatetimePattern::Use::format),
        zone(binding.settings.time_zone()),
        unit(argument_type(binding, 0).is(TypeId::bigint) ? micros_per_second : 1) {}

  [[gnu::noinline]] Status operator()(StringRef& out, Arena& arena, Variadic<int64_t> in) const {
    const DatetimePattern* format = pattern.get(in.slots, in.row);
    int64_t micros = 0;
    if (!format || __builtin_mul_overflow(in[0], unit, &micros)) return Status::failed;
    thread_local std::string text;
    text.clear();
    format->format_timestamp(micros, zone, text);
    out = arena.copy(text);
    return Status::ok;
  }
  Error error(const Failure& failure) const {
    return pattern.error(failure).value_or(
        overflow("from_unixtime", {failure.arguments, TypeId::timestamp}));
  }

  PatternArgument pattern;
  absl::TimeZone zone;
  int64_t unit;
};

// The result is a date, either timestamp, or seconds since 1970.
template <class Out>
struct ReadTimestamp {
  explicit ReadTimestamp(const Binding& binding)
      : pattern(binding, 1, DatetimePattern::Use::parse),
        zone(binding.settings.time_zone()),
        clock(zone),
        result(binding.result.id()) {}

  [[gnu::noinline]] Status operator()(Out& out, Variadic<std::string_view> in) const {
    const DatetimePattern* format = pattern.get(in.slots, in.row);
    if (!format) return Status::failed;
    auto value = result == TypeId::timestamp_ntz ? format->parse_timestamp_ntz(in[0])
                                                 : format->parse_timestamp(in[0], zone);
    if (!value) return Status::failed;
    if (result == TypeId::date) value = day_of(clock.to_local(*value));
    if (result == TypeId::bigint) *value /= micros_per_second;
    out = static_cast<Out>(*value);
    return Status::ok;
  }
  Error error(const Failure& failure) const {
    const auto& given = failure.arguments;
    return pattern.error(failure).value_or(
        Error("CANNOT_PARSE_TIMESTAMP",
              fmt::format("{} is no date or time of the pattern {}.", describe(given[0]),
                          given.size() > 1 ? describe(given[1]) : "'yyyy-MM-dd HH:mm:ss'")));
  }

  PatternArgument pattern;
  absl::TimeZone zone;
  Clock clock;
  TypeId result;
};

// unix_timestamp of what is no text. It ignores the pattern.
template <class In>
struct SecondsSinceEpoch {
  Status operator()(int64_t& out, Variadic<In> in) const {
    if constexpr (sizeof(In) == sizeof(int32_t)) {
      int64_t local = 0;
      if (__builtin_mul_overflow(in[0], micros_per_day, &local)) return Status::failed;
      out = clock.from_local(local) / micros_per_second;
    } else {
      out = in[0] / micros_per_second;
    }
    return Status::ok;
  }
  static Error error(const Failure& failure) { return overflow("unix_timestamp", failure); }

  Clock clock;
};

struct DayName {
  Status operator()(StringRef& out, int32_t date) const {
    out = StringRef(day_names[weekday(date)].substr(0, 3));
    return Status::ok;
  }
};

struct MonthName {
  Status operator()(StringRef& out, int32_t date) const {
    out = StringRef(month_names[civil_date(date).month - 1].substr(0, 3));
    return Status::ok;
  }
};

namespace {

using enum TypeId;

Signature resolve_reading(TypeId result, const Arguments& arguments) {
  arguments.expect_count(1, 2);
  const DataType source = arguments.type(0);
  const bool is_seconds = result == timestamp && source.is_numeric() && arguments.size() == 1;
  return {
      .parameters = arguments.as({source.is_datetime() || is_seconds ? source : string, string}, 1),
      .result = result};
}

// Without a pattern, or for what is no text, it is a cast.
KernelPtr bind_reading(const Binding& binding) {
  if (binding.arguments.size() == 1) return bind_cast(binding);
  if (argument_type(binding, 0).is(string)) {
    return with_temporal(binding.result,
                         [&]<class Out>(Out) { return kernel_of<ReadTimestamp<Out>>(binding); });
  }
  KernelPtr cast = bind_cast({binding.arguments.first(1), binding.result, binding.settings});
  return column_kernel([cast = std::move(cast)](std::span<const Column> arguments, size_t rows) {
    return null_where(cast->run(arguments.first(1), rows), arguments);
  });
}

Signature resolve_unix_timestamp(const Arguments& arguments) {
  arguments.expect_count(arguments.function() == "unix_timestamp" ? 0 : 1, 2);
  if (arguments.size() == 0) return {.result = bigint, .can_fail = false};
  const DataType source = arguments.type(0).is(null) ? string : arguments.type(0);
  if (!source.is_datetime() && !source.is(string))
    arguments.reject(0, "text, a date or a timestamp");
  return {.parameters = arguments.as({source, string}, 1), .result = bigint};
}

KernelPtr bind_unix_timestamp(const Binding& binding) {
  if (binding.arguments.empty()) return bind_current_time(binding);
  const DataType source = argument_type(binding, 0);
  if (source.is(string)) return kernel_of<ReadTimestamp<int64_t>>(binding);
  return with_temporal(source, [&]<class In>(In) {
    return make_kernel(binding, SecondsSinceEpoch<In>{Clock(binding.settings.time_zone())});
  });
}

}  // namespace

Signature resolve_date_format(const Arguments& arguments) {
  return {.parameters = arguments.as({timestamp, string}), .result = string};
}

KernelPtr bind_date_format(const Binding& binding) { return kernel_of<WriteTimestamp>(binding); }

void define_datetime_formats(Module& module) {
  define_function(module, {"date_format"}, resolve_date_format, bind_date_format);
  define_function(module, {"from_unixtime"},
                  fixed_signature({.parameters = {bigint, string}, .result = string}, 1),
                  bind_date_format);
  define_function<DayName>(module, {"dayname"}, {date}, string);
  define_function<MonthName>(module, {"monthname"}, {date}, string);

  const auto reading = [](TypeId result) { return std::bind_front(resolve_reading, result); };
  define_function(module, {"to_date"}, reading(date), bind_reading);
  define_function(module, {"to_timestamp", "to_timestamp_ltz"}, reading(timestamp), bind_reading);
  define_function(module, {"to_timestamp_ntz"}, reading(timestamp_ntz), bind_reading);
  define_try_function(module, {"try_to_date"}, reading(date), bind_reading);
  define_try_function(module, {"try_to_timestamp"}, reading(timestamp), bind_reading);
  define_function(module, {"unix_timestamp", "to_unix_timestamp"}, resolve_unix_timestamp,
                  bind_unix_timestamp);
}

}  // namespace graft::functions
