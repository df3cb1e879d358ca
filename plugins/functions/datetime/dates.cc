// Functions that make dates and move them.

#include "graft/plugins/functions/datetime/dates.h"

#include <absl/strings/match.h>

#include "graft/algebra/data/text/calendar_names.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {

struct AddMonths {
  Status operator()(int32_t& out, int32_t date, int32_t months) const {
    return narrow_date(out, add_months(date, months));
  }
  static Error error(const Failure& failure) { return overflow("add_months", failure); }
};

struct LastDay {
  Status operator()(int32_t& out, int32_t days) const {
    const CivilDate date = civil_date(days);
    out = static_cast<int32_t>(days_since_epoch({date.year, date.month + 1, 1}) - 1);
    return Status::ok;
  }
};

struct MakeDate {
  Status operator()(int32_t& out, int32_t year, int32_t month, int32_t day) const {
    if (!is_valid({year, month, day})) return Status::failed;
    return narrow_date(out, days_since_epoch({year, month, day}));
  }
  static Error error(const Failure& failure) {
    const auto& parts = failure.arguments;
    return {"DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
            fmt::format("There is no date with year {}, month {} and day {}.", parts[0].integer(),
                        parts[1].integer(), parts[2].integer())};
  }
};

// The first such day after the date. Its name may be cut to two or three letters.
struct NextDay {
  Status operator()(int32_t& out, int32_t date, std::string_view name) const {
    for (int32_t day = 0; day < 7; ++day) {
      const bool is_cut = name.size() == 2 || name.size() == 3;
      if (absl::EqualsIgnoreCase(name,
                                 day_names[day].substr(0, is_cut ? name.size() : name.npos))) {
        out = static_cast<int32_t>(date + 1 + floor_modulo(day - weekday(date) - 1, 7));
        return Status::ok;
      }
    }
    return Status::failed;
  }
  static Error error(const Failure& failure) {
    return {"ILLEGAL_DAY_OF_WEEK",
            fmt::format("{} is no day of the week.", describe(failure.arguments[1]))};
  }
};

struct Weekday {
  Status operator()(int32_t& out, int32_t date) const {
    out = weekday(date);
    return Status::ok;
  }
};

namespace {

Signature resolve_add_days(const Arguments& arguments) {
  auto parameters = arguments.as({TypeId::date, TypeId::integer});
  const DataType days = arguments.type(1);
  if (days.is_numeric() && days.id() > TypeId::integer) arguments.reject(1, "INT");
  return {.parameters = std::move(parameters), .result = TypeId::date, .can_fail = false};
}

}  // namespace

void define_dates(Module& module) {
  using enum TypeId;
  define_function(module, {"date_add", "dateadd"}, resolve_add_days, kernel_of<AddDays<1>>);
  define_function(module, {"date_sub"}, resolve_add_days, kernel_of<AddDays<-1>>);
  define_function<AddDays<-1>>(module, {"datediff", "date_diff"}, {date, date}, integer);
  define_function<AddMonths>(module, {"add_months"}, {date, integer}, date);
  define_function<LastDay>(module, {"last_day"}, {date}, date);
  define_function<NextDay>(module, {"next_day"}, {date, string}, date);
  define_function<Weekday>(module, {"weekday"}, {date}, integer);
  define_function<MakeDate>(module, {"make_date"}, {integer, integer, integer}, date);
}

}  // namespace graft::functions
