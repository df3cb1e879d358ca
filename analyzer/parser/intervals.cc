// INTERVAL '1-2' YEAR TO MONTH, INTERVAL 1 DAY 2 HOURS and INTERVAL '1 day 2 hours'.

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <limits>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/interval_units.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/trees/wording.h"

namespace graft::parser {
namespace {

bool counts_months(IntervalUnit unit) { return unit <= IntervalUnit::month; }

Error invalid_interval(std::string_view cause) {
  return {"INVALID_INTERVAL_FORMAT", fmt::format("This is not a valid interval: {}.", cause)};
}

Value checked_interval(DataType type, Int128 amount) {
  const Int128 most = type.is(TypeId::year_month_interval) ? std::numeric_limits<int32_t>::max()
                                                           : std::numeric_limits<int64_t>::max();
  if (amount > most || amount < -most - 1) throw invalid_interval("it is too long");
  return Value::of_integer(type, amount);
}

Value value_of(const UnitSum& sum) {
  if (counts_months(sum.first) != counts_months(sum.last)) {
    throw invalid_interval("only make_interval can mix years and months with days and times");
  }
  const auto [months, days, micros] = sum.total;
  const Int128 amount = months + Int128{days} * micros_per_day + micros;
  if (amount < INT64_MIN || amount > INT64_MAX) {
    throw Error("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
                "An interval holds at most 106,751,991 days.");
  }
  return Value::of_integer(DataType::interval(sum.first, sum.last), amount);
}

Value interval_of_text(std::string_view text) {
  if (UnitSum sum; sum.add_all(text)) return value_of(sum);
  throw Error("INVALID_TYPED_LITERAL",
              fmt::format("'{}' is not a valid INTERVAL literal, such as '1 day 2.5 seconds'.",
                          shortened(text)));
}

// Whether `[sign] amount unit` starts here. SQL has a word for nanoseconds, though no room.
bool at_amount(const Tokens& in, size_t ahead) {
  if (in.at_any({"+", "-"}, ahead)) ++ahead;
  return (in.at(TokenKind::number, ahead) || in.at(TokenKind::string, ahead)) &&
         (find_interval_unit(in.peek(ahead + 1).text) ||
          in.at_any({"NANOSECOND", "NANOSECONDS"}, ahead + 1));
}

IntervalUnit interval_field(Tokens& in) {
  if (!in.at_any({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"})) {
    in.fail("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND");
  }
  return find_interval_unit(in.take().text)->field;
}

// Nothing if no type runs between the units.
DataType unit_range(Tokens& in) {
  const IntervalUnit first = interval_field(in);
  if (!in.accept("TO")) return DataType::interval(first, first);
  const IntervalUnit last = interval_field(in);
  const bool valid = first < last && counts_months(first) == counts_months(last);
  return valid ? DataType::interval(first, last) : DataType();
}

constexpr std::string_view no_such_range = "no interval type runs between these two units";

}  // namespace

DataType interval_type(Tokens& in) {
  const size_t start = in.position();
  if (!in.at_any({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"})) {
    return CalendarInterval::type();
  }
  if (const DataType type = unit_range(in)) return type;
  throw Error("UNSUPPORTED_DATATYPE", fmt::format("This is no type: {}.", no_such_range),
              in.since(start));
}

std::optional<Value> interval_literal(Tokens& in) {
  if (!in.at("INTERVAL") || !(at_amount(in, 1) || in.at(TokenKind::string, 1))) return std::nullopt;
  in.take();
  if (!at_amount(in, 0)) return interval_of_text(in.string());
  UnitSum sum;
  for (bool is_first = true; at_amount(in, 0); is_first = false) {
    const bool negative = in.accept("-");
    in.accept("+");
    const std::string amount = in.at(TokenKind::string) ? in.string() : std::string(in.take().text);
    if (is_first && in.at("TO", 1)) {
      const DataType type = unit_range(in);
      if (!type) throw invalid_interval(no_such_range);
      if (const auto value = parse_interval(amount, type)) {
        return checked_interval(type, negative ? -Int128{*value} : Int128{*value});
      }
      throw invalid_interval(fmt::format("'{}' is no {}", shortened(amount), to_sql(type)));
    }
    const std::string_view word = in.take().text;
    const NamedUnit* unit = find_interval_unit(word);
    if (!unit || !sum.add(negative, amount, *unit)) {
      throw invalid_interval(fmt::format("it cannot hold {} {}", shortened(amount), word));
    }
  }
  return value_of(sum);
}

}  // namespace graft::parser
