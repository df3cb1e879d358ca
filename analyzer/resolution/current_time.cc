#include <absl/time/clock.h>

#include "graft/algebra/data/moments.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

bool reads_clock(const FunctionRef& function) {
  constexpr std::array<std::string_view, 6> names = {
      "current_timestamp", "now", "localtimestamp", "current_date", "curdate", "unix_timestamp"};
  return std::ranges::find(names, function.name) != names.end();
}

// Given one argument, these are casts.
bool converts(const FunctionRef& function) {
  return function.name.starts_with("to_") || function.name.starts_with("try_to_");
}

bool is_text(const Value& value) { return value.type().is(TypeId::string) && !value.is_null(); }

}  // namespace

// FixCurrentTime: a statement reads the clock once. Its views are in place by now, so each use of
// one has that statement's time.
//   now(), CAST('tomorrow' AS DATE)   =>   TIMESTAMP '2024-05-01 09:30:00', DATE '2024-05-02'
GRAFT_RULE(FixCurrentTime, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>()) {
    const absl::Time now = absl::Now();
    const auto* settings = context.find<const Settings>();
    const absl::TimeZone zone = settings ? settings->time_zone() : absl::UTCTimeZone();
    const auto named = [&](const Value& text, DataType type) -> Expr {
      const auto value =
          type.is_datetime() ? named_moment(text.bytes(), type, now, zone) : std::nullopt;
      return value ? Literal(*value) : Expr();
    };
    return plan.transform(
        GRAFT_CASES {
          GRAFT_CASE((use), use = Call(that(reads_clock), list())) {
            return Literal(moment_as(type_of(use), now, zone));
          };
          GRAFT_CASE((use, text), use = Call(that(converts), list(Literal(text = that(is_text))))) {
            return named(text, type_of(use));
          };
          GRAFT_CASE((text, type), Conversion(Literal(text = that(is_text)), type)) {
            return named(text, type);
          };
        },
        Scope::enter_nested);
  };
}

}  // namespace graft::analyzer
