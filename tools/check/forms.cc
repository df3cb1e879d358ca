#include "graft/tools/check/forms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/tools/check/values.h"

namespace graft::check {
namespace {

// A signature is a letter for the result, `:`, and one for each operand:
//
//   T, U  any type     N, M  a number      I  an integer     F  a double or decimal
//   B  boolean    S  string    D  date     Z  timestamp
//   i  int        l  bigint    d  double   k  a small int literal
struct Entry {
  int weight;
  std::string_view kind;  // or "name()" for a function
  std::string_view sql;
  std::string_view signature;
  std::string_view paths = "left right";
};

// clang-format off
constexpr Entry operations[] = {
    {6, "Add", "($0 + $1)", "N:NN"},
    {4, "Subtract", "($0 - $1)", "N:NN"},
    {4, "Multiply", "($0 * $1)", "N:NN"},
    {3, "Divide", "($0 / $1)", "F:FF"},
    {1, "Divide", "($0 / $1)", "d:II"},
    {2, "IntegralDivide", "($0 div $1)", "l:II"},
    {2, "Remainder", "($0 % $1)", "N:NN"},
    {2, "Negate", "(- $0)", "N:N", "child"},
    {12, "EqualTo", "($0 = $1)", "B:TT"},
    {2, "EqualTo", "($0 = $1)", "B:NM"},
    {3, "EqualNullSafe", "($0 <=> $1)", "B:TT"},
    {4, "LessThan", "($0 < $1)", "B:TT"},
    {1, "LessThan", "($0 < $1)", "B:NM"},
    {3, "LessThanOrEqual", "($0 <= $1)", "B:TT"},
    {4, "GreaterThan", "($0 > $1)", "B:TT"},
    {3, "GreaterThanOrEqual", "($0 >= $1)", "B:TT"},
    {1, "GreaterThanOrEqual", "($0 >= $1)", "B:NM"},
    {3, "", "($0 <> $1)", "B:TT"},
    {1, "", "($0 BETWEEN $1 AND $2)", "B:TTT"},
    {10, "And", "($0 AND $1)", "B:BB"},
    {8, "Or", "($0 OR $1)", "B:BB"},
    {6, "Not", "(NOT $0)", "B:B", "child"},
    {4, "IsNull", "($0 IS NULL)", "B:T", "child"},
    {3, "IsNotNull", "($0 IS NOT NULL)", "B:T", "child"},
    {1, "In", "($0 IN ($1))", "B:TT", "value candidates.0"},
    {2, "In", "($0 IN ($1, $2))", "B:TTT", "value candidates.0 candidates.1"},
    {1, "In", "($0 IN ($1, $2, $3))", "B:TTTT", "value candidates.0 candidates.1 candidates.2"},
    {2, "Like", "($0 LIKE $1)", "B:SS", "text pattern"},
    {1, "StartsWith", "startswith($0, $1)", "B:SS", "text part"},
    {1, "EndsWith", "endswith($0, $1)", "B:SS", "text part"},
    {1, "Contains", "contains($0, $1)", "B:SS", "text part"},
    {4, "Cast", "CAST($0 AS $T)", "N:M", "child"},
    {1, "Cast", "CAST($0 AS $T)", "S:T", "child"},
    {1, "Cast", "CAST($0 AS $T)", "T:S", "child"},
    {1, "Cast", "CAST($0 AS $T)", "N:B", "child"},
    {1, "Cast", "CAST($0 AS $T)", "B:N", "child"},
    {1, "Cast", "CAST($0 AS $T)", "D:Z", "child"},
    {1, "Cast", "CAST($0 AS $T)", "Z:D", "child"},
    {1, "TryCast", "TRY_CAST($0 AS $T)", "N:M", "child"},
    {1, "TryCast", "TRY_CAST($0 AS $T)", "T:S", "child"},
    {3, "CaseWhen", "CASE WHEN $0 THEN $1 ELSE $2 END", "T:BTT",
     "branches.0.condition branches.0.result otherwise"},
    {1, "CaseWhen", "CASE WHEN $0 THEN $1 END", "T:BT", "branches.0.condition branches.0.result"},
    {1, "CaseWhen", "CASE WHEN $0 THEN $1 WHEN $2 THEN $3 ELSE $4 END", "T:BTBTT",
     "branches.0.condition branches.0.result branches.1.condition branches.1.result otherwise"},
    {3, "Coalesce", "coalesce($0, $1)", "T:TT", "values.0 values.1"},
    {1, "Coalesce", "coalesce($0, $1, $2)", "T:TTT", "values.0 values.1 values.2"},
    {1, "nullif()", "nullif($0, $1)", "T:TT"},
    {1, "abs()", "abs($0)", "N:N"},
    {1, "greatest()", "greatest($0, $1)", "T:TT"},
    {1, "least()", "least($0, $1)", "T:TT"},
    {1, "round()", "round($0, $1)", "N:Nk"},
    {1, "sqrt()", "sqrt($0)", "d:d"},
    {1, "isnan()", "isnan($0)", "B:d"},
    {1, "length()", "length($0)", "i:S"},
    {2, "upper()", "upper($0)", "S:S"},
    {2, "lower()", "lower($0)", "S:S"},
    {1, "trim()", "trim($0)", "S:S"},
    {2, "concat()", "concat($0, $1)", "S:SS"},
    {2, "substring()", "substring($0, $1, $2)", "S:Sii"},
    {1, "year()", "year($0)", "i:D"},
    {1, "month()", "month($0)", "i:D"},
    {2, "date_add()", "date_add($0, $1)", "D:Dk"},
    // Nested values are built and taken apart in one form, since columns are scalars.
    {1, "", "get(array($0, $1), $2)", "T:TTk"},
    {1, "", "named_struct('f', $0, 'g', $1).g", "T:UT"},
    {1, "", "(struct($0, $1) < struct($2, $3))", "B:TUTU"},
    {1, "", "array_contains(array($0, $1), $2)", "B:TTT"},
    {1, "", "size(array_distinct(array($0, $1, $2)))", "i:TTT"},
    {1, "", "try_element_at(map(1, $0, 2, $1), $2)", "T:TTi"},
    {1, "", "exists(array($0, $1), e -> e = $2)", "B:TTT"},
    {1, "", "forall(array($0, $1), e -> e < $2 OR $3)", "B:TTTB"},
    {1, "", "size(filter(array($0, $1), e -> e IS NULL OR $2))", "i:TTB"},
    {1, "", "transform(array($0, $1), e -> coalesce(e, $2))[1]", "T:TTT"},
    {1, "", "aggregate(array($0, $1), 0, (n, e) -> n + if(e <=> $2, 1, 0))", "i:TTT"},
};

// Mostly of few values, so that answers repeat and can be counted.
constexpr Entry random_values[] = {
    {1, "rand()", "rand()", "d:"},
    {1, "", "(rand() < 0.5D)", "B:"},
    {1, "", "CAST(floor(rand() * 2) AS $T)", "N:"},
    {1, "", "CAST(floor(rand() * 2) AS $T)", "S:"},
};

// The last operand is selected from the subquery's input.
constexpr Entry subqueries[] = {
    {3, "Exists", "EXISTS ($0)", "B:T", "-"},
    {4, "InSubquery", "($0 IN ($1))", "B:TT", "values.0 -"},
    {3, "ScalarSubquery", "($0)", "T:T", "-"},
};

// Those that depend on the order of rows, such as `first`, are written only for a rule that names
// them.
constexpr Entry aggregate_calls[] = {
    {3, "count()", "count($0)", "l:T"},
    {3, "sum()", "sum($0)", "l:I"},
    {2, "sum()", "sum($0)", "F:F"},
    {1, "avg()", "avg($0)", "d:I"},
    {1, "avg()", "avg($0)", "F:F"},
    {2, "min()", "min($0)", "T:T"},
    {2, "max()", "max($0)", "T:T"},
    {1, "bool_and()", "bool_and($0)", "B:B"},
    {1, "bool_or()", "bool_or($0)", "B:B"},
};
// clang-format on

bool stands_for(char letter, DataType type) {
  switch (letter) {
    case 'N':
    case 'M':
      return type.is_numeric();
    case 'I':
      return type.is_integral();
    case 'F':
      return type.is(TypeId::float64) || type.is(TypeId::decimal);
    case 'B':
      return type.is(TypeId::boolean);
    case 'S':
      return type.is(TypeId::string);
    case 'D':
      return type.is(TypeId::date);
    case 'Z':
      return type.is(TypeId::timestamp);
    case 'i':
    case 'k':
      return type.is(TypeId::integer);
    case 'l':
      return type.is(TypeId::bigint);
    case 'd':
      return type.is(TypeId::float64);
    default:
      return true;
  }
}

Slot slot_for(char letter) {
  Slot slot{.variable = letter, .small_literal = letter == 'k'};
  for (const Samples& samples : all_samples()) {
    if (stands_for(letter, samples.type)) slot.types.push_back(samples.type);
  }
  return slot;
}

std::string argument_path(size_t index) { return fmt::format("arguments.{}", index); }

Form form_of(const Entry& entry, Role role) {
  Form form{.role = role,
            .kind = std::string(entry.kind),
            .function = "",
            .sql = std::string(entry.sql),
            .result = slot_for(entry.signature[0]),
            .weight = entry.weight};
  if (entry.kind.ends_with("()")) {
    form.function = entry.kind.substr(0, entry.kind.size() - 2);
    form.kind = role == Role::aggregate_call ? "AggregateCall" : "Call";
  }
  const std::vector<std::string> paths = absl::StrSplit(entry.paths, ' ');
  for (const char letter : entry.signature.substr(2)) {
    const size_t index = form.operands.size();
    Slot& slot = form.operands.emplace_back(slot_for(letter));
    if (index < paths.size()) slot.path = paths[index];
    if (!form.function.empty()) slot.path = argument_path(index);
  }
  return form;
}

Expr try_call(const std::string& name, const Exprs& arguments, Context& context) {
  try {
    return call(name, arguments, context);
  } catch (const Error&) {
    return {};
  }
}

// Absent unless the function takes these types as they are, and gives a sampled one.
std::optional<Form> form_of_call(const std::string& name, const std::vector<DataType>& types,
                                 Context& context) {
  const auto column = [](DataType type) -> Expr { return Attribute(1, "x", type, true); };
  Exprs arguments;
  for (const DataType type : types) {
    arguments.push_back(arguments.empty() ? column(type) : Literal(samples_of(type).usual[1]));
  }
  const Expr made = try_call(name, arguments, context);
  if (!made || contains(made, Cast) || !find_samples(type_of(made))) return std::nullopt;

  const DataType result = samples_of(type_of(made)).type;
  Form form{.role = made.is(AggregateCall) ? Role::aggregate_call : Role::operation,
            .kind = std::string(made.kind().name),
            .function = name,
            .sql = "",
            .result = {.variable = 'r', .types = {result}},
            .is_random = !deterministic(made)};
  // A seeded `rand` gives the same numbers to other rows in another plan.
  if (form.is_random && !types.empty()) return std::nullopt;
  std::vector<std::string> holes;
  for (size_t i = 0; i < types.size(); ++i) {
    Exprs varying = arguments;
    varying[i] = column(types[i]);
    const bool may_be_length = i > 0 && result.is(TypeId::string) && types[i].is_integral();
    form.operands.push_back({.variable = static_cast<char>('0' + i),
                             .types = {types[i]},
                             .small_literal = may_be_length || !try_call(name, varying, context),
                             .path = argument_path(i)});
    holes.push_back(fmt::format("${}", i));
  }
  form.sql = fmt::format("`{}`({})", name, absl::StrJoin(holes, ", "));
  if (std::ranges::all_of(name, [](char c) { return c == '_' || absl::ascii_isalnum(c); })) {
    std::erase(form.sql, '`');
  }
  return form;
}

}  // namespace

const std::vector<Form>& standard_forms() {
  static const std::vector<Form> forms = [] {
    std::vector<Form> all;
    for (const Entry& entry : operations) all.push_back(form_of(entry, Role::operation));
    for (const Entry& entry : subqueries) all.push_back(form_of(entry, Role::subquery));
    for (const Entry& entry : aggregate_calls) all.push_back(form_of(entry, Role::aggregate_call));
    for (const Entry& entry : random_values) {
      all.emplace_back(form_of(entry, Role::operation)).is_random = true;
    }
    return all;
  }();
  return forms;
}

std::vector<Form> forms_of_function(const std::string& name, size_t max_arguments,
                                    Context& context) {
  std::vector<Form> forms;
  std::vector<std::vector<DataType>> lists(1);
  for (size_t next = 0; next < lists.size(); ++next) {
    const std::vector<DataType> types = lists[next];
    if (auto form = form_of_call(name, types, context)) forms.push_back(*std::move(form));
    if (types.size() == max_arguments) continue;
    for (const Samples& samples : all_samples()) {
      lists.emplace_back(types).push_back(samples.type);
    }
  }
  return forms;
}

}  // namespace graft::check
