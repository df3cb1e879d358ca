// INTERVAL '1-2' YEAR TO MONTH, INTERVAL 1 DAY 2 HOURS and INTERVAL '1 day 2 hours'.

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <array>
#include <limits>

#include "graft/algebra/data/text.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/trees/wording.h"

namespace graft::parser {
namespace {

struct Unit {
  std::string_view name;
  IntervalUnit field;
  int64_t size;  // in months or in microseconds
};

constexpr int64_t second = 1'000'000;
constexpr int64_t day = 86'400 * second;
constexpr std::array<Unit, 9> units = {{
    {"year", IntervalUnit::year, 12},
    {"month", IntervalUnit::month, 1},
    {"week", IntervalUnit::day, 7 * day},
    {"day", IntervalUnit::day, day},
    {"hour", IntervalUnit::hour, 3600 * second},
    {"minute", IntervalUnit::minute, 60 * second},
    {"second", IntervalUnit::second, second},
    {"millisecond", IntervalUnit::second, 1000},
    {"microsecond", IntervalUnit::second, 1},
}};

const Unit* find_unit(std::string_view word) {
  if (absl::EndsWithIgnoreCase(word, "s")) word.remove_suffix(1);
  const auto* found = std::ranges::find_if(
      units, [&](const Unit& unit) { return absl::EqualsIgnoreCase(unit.name, word); });
  return found == units.end() ? nullptr : found;
}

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

// A sum of amounts of units.
class UnitSum {
 public:
  void add(bool negative, std::string_view amount, const Unit& unit) {
    const bool in_seconds = unit.size == second;
    // Digits past the microseconds are dropped, not rounded.
    const size_t point = amount.find('.');
    const auto scaled = parse_decimal(point == amount.npos ? amount : amount.substr(0, point + 7),
                                      25, in_seconds ? 6 : 0);
    if (!scaled || amount.find_first_of(in_seconds ? "eE" : ".eE") != amount.npos) {
      throw invalid_interval(
          fmt::format("'{}' is not a number of {}s", shortened(amount), unit.name));
    }
    total_ += (negative ? -*scaled : *scaled) * (in_seconds ? 1 : unit.size);
    checked_interval(TypeId::day_time_interval, total_);
    first_ = std::min(first_, unit.field);
    last_ = std::max(last_, unit.field);
  }

  Value value() const {
    if (first_ > last_) throw invalid_interval("it has no units");
    if (counts_months(first_) != counts_months(last_)) {
      throw invalid_interval("years and months cannot be mixed with days and times");
    }
    return checked_interval(DataType::interval(first_, last_), total_);
  }

 private:
  Int128 total_ = 0;
  IntervalUnit first_ = IntervalUnit::second;
  IntervalUnit last_ = IntervalUnit::year;
};

Value interval_of_text(std::string_view text) {
  const std::vector<std::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  UnitSum sum;
  size_t i = !words.empty() && absl::EqualsIgnoreCase(words[0], "interval") ? 1 : 0;
  for (; i < words.size(); i += 2) {
    const bool negative = words[i] == "-";
    if (negative || words[i] == "+") ++i;
    const Unit* unit = i + 1 < words.size() ? find_unit(words[i + 1]) : nullptr;
    if (!unit) {
      throw Error("INVALID_TYPED_LITERAL",
                  fmt::format("'{}' is not a valid INTERVAL literal: each number needs a unit.",
                              shortened(text)));
    }
    sum.add(negative, words[i], *unit);
  }
  return sum.value();
}

// Whether `[sign] amount unit` starts here.
bool at_amount(const Tokens& in, size_t ahead) {
  if (in.at_any({"+", "-"}, ahead)) ++ahead;
  return (in.at(TokenKind::number, ahead) || in.at(TokenKind::string, ahead)) &&
         find_unit(in.peek(ahead + 1).text);
}

IntervalUnit interval_field(Tokens& in) {
  if (!in.at_any({"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"})) {
    in.fail("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND");
  }
  return find_unit(in.take().text)->field;
}

}  // namespace

DataType interval_type(Tokens& in) {
  const size_t start = in.position();
  const IntervalUnit first = interval_field(in);
  if (!in.accept("TO")) return DataType::interval(first, first);
  const IntervalUnit last = interval_field(in);
  if (first < last && counts_months(first) == counts_months(last)) {
    return DataType::interval(first, last);
  }
  throw Error("UNSUPPORTED_DATATYPE", "No interval type runs between these two units.",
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
      const DataType type = interval_type(in);
      if (const auto value = parse_interval(amount, type)) {
        return checked_interval(type, negative ? -Int128{*value} : Int128{*value});
      }
      throw invalid_interval(fmt::format("'{}' is no {}", shortened(amount), to_sql(type)));
    }
    sum.add(negative, amount, *find_unit(in.take().text));
  }
  return sum.value();
}

}  // namespace graft::parser
