#include "graft/plugins/jdbc/sql_expressions.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "graft/algebra/data/coercion.h"

namespace graft::jdbc {
namespace {

constexpr int max_depth = 24;
constexpr size_t max_flat_conditions = 16;
// Each use of a computed column repeats its text.
constexpr size_t max_term_size = 1 << 20;
// On both sides of a parameter's number. No name or option holds it.
constexpr char placeholder = '\0';

constexpr auto equality = &Forms::equality;
constexpr auto order = &Forms::order;

Translator& sql(Context& context) { return context.get<Translator>(); }

// A computed string is compared nowhere: its collation is not known.
Term computed(std::string text, DataType type) {
  return {std::move(text), type.is(TypeId::string) ? Forms() : Forms::comparable()};
}

// Empty if any of them is.
template <class Translate>
std::vector<std::string> each(const Exprs& exprs, Translate translate) {
  std::vector<std::string> texts;
  for (const Expr& expr : exprs) {
    if (texts.emplace_back(translate(expr)).empty()) return {};
  }
  return texts;
}

std::string listed(std::string Forms::* form, const Exprs& values, Context& context) {
  return absl::StrJoin(each(values, [&](const Expr& x) { return sql(context).as(form, x); }), ", ");
}

Term connect(const Exprs& operands, std::string_view connective, Context& context) {
  const auto texts = each(operands, [&](const Expr& x) { return sql(context).condition(x); });
  return {filled("({0})", connected(texts, connective))};
}

Term compare(std::string_view pattern, std::string Forms::* form, const Expr& left,
             const Expr& right, Context& context) {
  return {filled(pattern, sql(context).as(form, left), sql(context).as(form, right))};
}

Term compare_by(std::string_view function, std::string Forms::* form, const Expr& left,
                const Expr& right, Context& context) {
  return compare(sql(context).dialect().spell(function, type_of(left), TypeId::boolean), form, left,
                 right, context);
}

bool widens(DataType from, DataType to) {
  if (!from.is_numeric() || !to.is_numeric() || cast_can_fail(from, to)) return false;
  if (to.is(TypeId::decimal)) return !from.is_floating() && as_decimal(from).scale() <= to.scale();
  return to.is(TypeId::float64) ? !from.is(TypeId::decimal)
                                : to.is_integral() && from.is_integral();
}

// Below 38 digits, Spark neither rounds nor overflows. Other arithmetic stays here: it can fail,
// and a database may evaluate it ahead of the condition that guards it.
bool is_exact(const Expr& arithmetic) {
  const DataType type = type_of(arithmetic);
  return type.is(TypeId::decimal) && type.precision() < DataType::max_precision &&
         (arithmetic.is(Add) || arithmetic.is(Subtract) || arithmetic.is(Multiply));
}

Term aggregate(const Ref<AggregateCallKind>& call, Context& context) {
  Translator& in = sql(context);
  const Expr& argument = call->arguments[0];
  const std::string& name = call->function.name;
  const bool counts_rows = name == "count" && argument.is(Literal) && !nullable(argument);
  if (counts_rows && !call->filter) return computed("COUNT(*)", TypeId::bigint);

  const Term term = counts_rows ? Term{"1"} : in.value(argument);
  std::string operand = in.as(name == "count" ? &Forms::read : order, term);
  if (call->filter) {
    operand = filled("CASE WHEN {0} THEN {1} END", in.condition(call->filter), operand);
  }
  if (name == "count") return computed(filled("COUNT({0})", operand), TypeId::bigint);
  Term result{filled(in.dialect().spell(name, type_of(argument), type_of(call)), operand),
              term.forms};
  result.forms.check.clear();
  return result;
}

GRAFT_RULE_TO(TranslateValues, Term) {
  GRAFT_CASE((id), Attribute.where(Attribute.id = id) | InputColumn(id, _)) {
    const auto found = sql(context).columns.find(id);
    return found == sql(context).columns.end() ? Term() : found->second;
  };
  GRAFT_CASE((x), Alias(x, _, _)) { return sql(context).value(x); };
  GRAFT_CASE((value), Literal(value),
             when(!value.is_null() && sql(context).dialect().can_bind(value))) {
    return {sql(context).bindings.bind(value),
            {.equality = "{0}", .order = "{0}", .loose_equality = "{0}"}};
  };
  GRAFT_CASE((x, type), Cast(x, type), when(widens(type_of(x), type))) {
    const std::string pattern = sql(context).dialect().spell("cast", type_of(x), type);
    return computed(filled(pattern, sql(context).as(order, x)), type);
  };
  GRAFT_CASE((e, a, b), e = Arithmetic(a, b), when(is_exact(e))) {
    const std::string pattern =
        sql(context).dialect().spell(e.facts().function, type_of(a), type_of(e));
    return computed(compare(pattern, order, a, b, context).sql, type_of(e));
  };
  GRAFT_CASE((values), Coalesce(values)) {
    return computed(filled("COALESCE({0})", listed(order, values, context)), type_of(values[0]));
  };
  GRAFT_CASE((branches, otherwise), CaseWhen(branches, otherwise)) {
    Translator& in = sql(context);
    const auto whens = each(branches, [&](const Expr& branch) {
      return filled("WHEN {0} THEN {1}", in.condition(branch.as(When)->condition),
                    in.as(order, branch.as(When)->result));
    });
    const auto* literal = otherwise.as(Literal);
    const std::string last = literal && literal->value.is_null() ? "NULL" : in.as(order, otherwise);
    return computed(filled("CASE {0} ELSE {1} END", absl::StrJoin(whens, " "), last),
                    type_of(otherwise));
  };
  GRAFT_CASE((call), call = AggregateCall(_, list(_), false, _)) {
    return aggregate(call, context);
  };
}

GRAFT_RULE_TO(TranslateConditions, Term) {
  GRAFT_CASE((all), all = And(_, _)) { return connect(conjuncts(all), "AND", context); };
  GRAFT_CASE((some), some = Or(_, _)) { return connect(disjuncts(some), "OR", context); };
  GRAFT_CASE((x), Not(x)) { return {filled("NOT ({0})", sql(context).condition(x))}; };
  GRAFT_CASE((x), IsNull(x)) { return {filled("{0} IS NULL", sql(context).as(&Forms::read, x))}; };
  GRAFT_CASE((x), IsNotNull(x)) {
    return {filled("{0} IS NOT NULL", sql(context).as(&Forms::read, x))};
  };
  GRAFT_CASE((a, b), EqualTo(a, b)) { return compare("{0} = {1}", equality, a, b, context); };
  GRAFT_CASE((a, b), EqualNullSafe(a, b)) { return compare_by("<=>", equality, a, b, context); };
  GRAFT_CASE((a, b), LessThan(a, b)) { return compare("{0} < {1}", order, a, b, context); };
  GRAFT_CASE((a, b), LessThanOrEqual(a, b)) { return compare("{0} <= {1}", order, a, b, context); };
  GRAFT_CASE((a, b), GreaterThan(a, b)) { return compare("{0} > {1}", order, a, b, context); };
  GRAFT_CASE((a, b), GreaterThanOrEqual(a, b)) {
    return compare("{0} >= {1}", order, a, b, context);
  };
  GRAFT_CASE((x, values), In(x, values)) {
    return {
        filled("{0} IN ({1})", sql(context).as(equality, x), listed(equality, values, context))};
  };
  GRAFT_CASE((test, text, part), test = StringTest(text, part),
             when(type_of(text).is(TypeId::string))) {
    return compare_by(test.facts().function, order, text, part, context);
  };
  GRAFT_CASE((text, pattern, escape), Like(text, Literal(pattern), Literal(escape)),
             when(!pattern.is_null() && !absl::StrContains(pattern.bytes(), escape.bytes()))) {
    return compare_by("like", order, text, Literal(pattern), context);
  };
  GRAFT_CASE((flag), flag = Attribute.where()) {
    return compare("{0} = {1}", equality, flag, Literal(true), context);
  };
  GRAFT_CASE((flag), flag = InputColumn.where()) {
    return compare("{0} = {1}", equality, flag, Literal(true), context);
  };
}

GRAFT_RULE_TO(TranslateLoosely, Term) {
  GRAFT_CASE((a, b), EqualTo(a, b)) {
    return compare("{0} = {1}", &Forms::loose_equality, a, b, context);
  };
  GRAFT_CASE((x, values), In(x, values)) {
    return {filled("{0} IN ({1})", sql(context).as(&Forms::loose_equality, x),
                   listed(&Forms::loose_equality, values, context))};
  };
}

}  // namespace

std::string filled(std::string_view pattern, std::string_view first, std::string_view second) {
  if (first.empty() || second.empty()) return {};
  return fmt::format(fmt::runtime(pattern), first, second);
}

std::string connected(std::span<const std::string> conditions, std::string_view connective) {
  if (conditions.size() <= max_flat_conditions) {
    return absl::StrJoin(conditions, fmt::format(" {} ", connective));
  }
  const size_t half = conditions.size() / 2;
  return fmt::format("({}) {} ({})", connected(conditions.first(half), connective), connective,
                     connected(conditions.subspan(half), connective));
}

std::string Bindings::bind(const Value& value) {
  values_.push_back(value);
  return fmt::format("{0}{1}{0}", placeholder, values_.size() - 1);
}

bool Bindings::occur_in(std::string_view text) { return absl::StrContains(text, placeholder); }

Query Bindings::finish(std::string_view text) const {
  Query query;
  bool is_number = false;
  for (const std::string_view piece : absl::StrSplit(text, placeholder)) {
    if (is_number) query.parameters.push_back(values_[std::stoul(std::string(piece))]);
    query.text += is_number ? dialect.marker(query.parameters.size()) : piece;
    is_number = !is_number;
  }
  return query;
}

Translator::Translator(Bindings& bindings, const Terms& columns, std::vector<std::string>& checks)
    : bindings(bindings), columns(columns), checks_(checks) {
  context_.provide(*this);
}

Term Translator::value(const Expr& expr) {
  static const Rule rule = TranslateValues();
  return translate(rule, expr);
}

std::string Translator::condition(const Expr& expr) {
  static const Rule rule = TranslateConditions();
  return translate(rule, expr).sql;
}

std::string Translator::loose_condition(const Expr& expr) {
  static const Rule rule = TranslateLoosely();
  std::string exact = condition(expr);
  return exact.empty() ? translate(rule, expr).sql : exact;
}

std::string Translator::as(std::string Forms::* form, const Expr& expr) {
  return as(form, value(expr));
}

std::string Translator::as(std::string Forms::* form, const Term& term) {
  const std::string check = form == &Forms::read ? "" : filled(term.forms.check, term.sql);
  if (!check.empty() && std::ranges::count(checks_, check) == 0) checks_.push_back(check);
  return filled(term.forms.*form, term.sql);
}

Term Translator::translate(const Rule& rule, const Expr& expr) {
  if (depth_ == max_depth || expr.size() > dialect().max_parameters) return {};
  Term result;
  ++depth_;
  rule.offer<Term>(expr, context_, [&](const Case& /*which*/, Term term) {
    if (term.sql.size() <= max_term_size) result = std::move(term);
    return false;
  });
  --depth_;
  return result;
}

}  // namespace graft::jdbc
