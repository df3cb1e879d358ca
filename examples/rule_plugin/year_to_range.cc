// An optimizer rule as a plugin: graft sql --plugin build/lib/examples/libexample_rule.so

#include <absl/time/civil_time.h>

#include "graft/algebra/algebra.h"

using namespace graft;

namespace {

Expr first_day_of(int64_t year) {
  return Literal(Value::of_integer(TypeId::date, absl::CivilDay(year) - absl::CivilDay(1970)));
}

bool has_four_digits(const Value& year) {
  return !year.is_null() && year.integer() >= 1000 && year.integer() <= 9999;
}

}  // namespace

// YearToDateRange: a test of a date's year becomes a range of dates, by which a scan can skip rows.
//   year(day) = 2024   =>   day >= DATE '2024-01-01' AND day < DATE '2025-01-01'
// It takes only a column: the range reads its date twice, and `rand()` would differ between them.
GRAFT_RULE(YearToDateRange) {
  GRAFT_CASE((day, year),
             EqualTo(Call("year", list(day = Attribute(_, _, TypeId::date, _))), Literal(year)),
             when(has_four_digits(year))) {
    return And(GreaterThanOrEqual(day, first_day_of(year.integer())),
               LessThan(day, first_day_of(year.integer() + 1)));
  };
}

// With no placement, the rule joins the optimizer's main batch. The built-in rules have put the
// literal on the right by then, and go on to push the range down.
GRAFT_PLUGIN(module) { module.rule(YearToDateRange()); }
