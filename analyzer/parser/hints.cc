// Hints are checked, and then change nothing: the planner goes by its estimates.

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "graft/algebra/expressions/operators.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

bool is_name(const Expr& argument) { return argument.is(UnresolvedColumn); }
bool is_count(const Expr& argument) {
  const auto* literal = argument.as(Literal);
  return literal && literal->value.type().is_integral() && !literal->value.is_null() &&
         literal->value.integer() > 0;
}
bool is_table(const Expr& argument) {
  const auto* literal = argument.as(Literal);
  return is_name(argument) || (literal && literal->value.type().is(TypeId::string));
}

void check_hint(Tokens& in) {
  const bool joins = in.at_any({"BROADCAST", "BROADCASTJOIN", "MAPJOIN", "MERGE", "SHUFFLE_MERGE",
                                "MERGEJOIN", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL"});
  const bool partitions = in.at_any({"REPARTITION", "REPARTITION_BY_RANGE", "REBALANCE"});
  const bool coalesces = in.at("COALESCE");
  const std::string name = in.name();
  Exprs arguments;
  if (in.at("(")) arguments = in.parenthesized([](Tokens& in) { return in.list(primary); });

  const auto require = [&](bool holds, std::string_view wanted) {
    if (!holds) throw Error("INVALID_HINT", fmt::format("The hint {} takes {}.", name, wanted));
  };
  if (joins) require(std::ranges::all_of(arguments, is_table), "names of tables");
  if (coalesces) require(arguments.size() == 1 && is_count(arguments[0]), "one positive number");
  if (partitions && !arguments.empty()) {
    require(std::all_of(arguments.begin() + is_count(arguments[0]), arguments.end(), is_name),
            "a positive number, columns, or both");
  }
}

}  // namespace

void check_hints(const Tokens& in) {
  std::string_view gap = absl::StripLeadingAsciiWhitespace(in.gap());
  while (gap.starts_with("/*+")) {
    const size_t end = gap.find("*/");
    const std::string_view text = gap.substr(3, end - 3);
    if (absl::StrContains(text, "/*")) return;
    try {
      Tokens hints(text);
      do {
        check_hint(hints);
      } while (hints.accept(",") || !hints.at(TokenKind::end));
    } catch (const Error& error) {
      throw Error(error.error_class(), fmt::format("In a hint: {}", error.what()),
                  in.since(in.position() - 1));
    }
    gap = absl::StripLeadingAsciiWhitespace(gap.substr(end + 2));
  }
}

}  // namespace graft::parser
