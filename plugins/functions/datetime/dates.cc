// Functions that make dates and move them.

#include "graft/plugins/functions/datetime/dates.h"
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
    if (month < 1 || month > 12 || day < 1 || day > days_in_month(year, month)) {
      return Status::failed;
    }
    return narrow_date(out, days_since_epoch({year, month, day}));
  }
  static Error error(const Failure& failure) {
    const auto& parts = failure.arguments;
    return {"DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
            fmt::format("There is no date with year {}, month {} and day {}.", parts[0].integer(),
                        parts[1].integer(), parts[2].integer())};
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
  define_function<MakeDate>(module, {"make_date"}, {integer, integer, integer}, date);
}

}  // namespace graft::functions
