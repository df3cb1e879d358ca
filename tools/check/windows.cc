#include "graft/tools/check/windows.h"

#include <algorithm>
#include <array>

#include "graft/algebra/algebra.h"

namespace graft::check {
namespace {

struct Syntax {
  const char* name;
  const char* rest;
  TypeId result = TypeId::null;  // for that of $0
  bool sees_ties = true;
  bool reads_frame = false;
};

constexpr std::array<Syntax, 12> functions{{
    {"row_number", "()", TypeId::integer},
    {"rank", "()", TypeId::integer, false},
    {"dense_rank", "()", TypeId::integer, false},
    {"percent_rank", "()", TypeId::float64, false},
    {"cume_dist", "()", TypeId::float64, false},
    {"ntile", "(2)", TypeId::integer},
    {"lag", "($0)"},
    {"lag", "($0, 2, $1) IGNORE NULLS"},
    {"lead", "($0, 1, $1)"},
    {"lead", "($0) IGNORE NULLS"},
    {"nth_value", "($0, 2)", TypeId::null, true, true},
    {"nth_value", "($0, 1) IGNORE NULLS", TypeId::null, true, true},
}};

std::string text_of(const Syntax& function) { return std::string(function.name) + function.rest; }

}  // namespace

Term window_call(Expressions& expressions, const Wish& wish, Random& random) {
  const Wish name = wish.at("function", random);
  std::vector<Syntax> allowed;
  for (const Syntax& function : functions) {
    if (name.allows(FunctionRef(function.name))) allowed.push_back(function);
  }
  if (allowed.empty() || (!name.is_test() && random.percent(50))) {
    for (int attempt = 0;; ++attempt) {
      Term call = expressions.aggregate_call({.depth = 1});
      const std::string function = call.text.substr(0, call.text.find('('));
      const bool suits = attempt > 20 || name.allows(FunctionRef(function.c_str()));
      if (suits && call.text.find("DISTINCT") == std::string::npos) return call;
    }
  }
  const Syntax function = random.pick(allowed);
  Term call{.role = Role::aggregate_call,
            .type = function.result,
            .text = text_of(function),
            .number = random.next()};
  if (function.result == TypeId::null) call.type = expressions.some_type();
  for (auto holes = std::ranges::count(call.text, '$'); holes > 0; --holes) {
    call.parts.push_back(expressions.scalar(call.type, {.depth = random.percent(75) ? -1 : 1}));
  }
  return call;
}

std::string window_frame(Random& random) {
  if (random.percent(35)) return "";
  constexpr std::array bounds{"UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING",
                              "CURRENT ROW",         "1 FOLLOWING", "UNBOUNDED FOLLOWING"};
  const size_t start = random.below(bounds.size() - 1);
  const size_t end = random.between(std::max<size_t>(start, 1), bounds.size() - 1);
  return fmt::format("{} BETWEEN {} AND {}", random.percent(60) ? "ROWS" : "RANGE", bounds[start],
                     bounds[end]);
}

WindowNeeds needs_of(const Term& call, const std::string& frame) {
  const auto* function = std::ranges::find(functions, call.text, text_of);
  if (function != functions.end()) {
    return {function->reads_frame && !frame.starts_with("RANGE"), function->sees_ties};
  }
  return {.frame = true,
          .total_order = frame.starts_with("ROWS"),
          .one_number = frame.starts_with("RANGE") && frame.find_first_of("12") != frame.npos};
}

}  // namespace graft::check
