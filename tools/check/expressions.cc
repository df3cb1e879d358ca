#include "graft/tools/check/expressions.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>

#include "graft/algebra/algebra.h"
#include "graft/tools/check/values.h"

namespace graft::check {
namespace {

using Shape = PatternInfo::Form;

// Expressions that fail for some value, and tests that keep that value from them. The planner puts
// a test that cannot fail first wherever it stands, so only one that can shows a wrong order.
constexpr std::array<std::pair<TypeId, const char*>, 8> guarded_forms{{
    {TypeId::boolean, "($0 <> 0)"},
    {TypeId::boolean, "($0 > 0)"},
    {TypeId::boolean, "($0 = 0)"},
    {TypeId::boolean, "(abs($0) > 0)"},
    {TypeId::boolean, "((-$0) <> 0)"},
    {TypeId::boolean, "((6 % $0) = 0)"},
    {TypeId::boolean, "((6 % $0) < 1)"},
    {TypeId::integer, "(6 % $0)"},
}};

constexpr std::array order_dependent_aggregates{"first", "first_value", "last", "last_value",
                                                "any_value"};

bool has(const auto& range, const auto& element) {
  return std::ranges::find(range, element) != range.end();
}

DataType weighted_type(Random& random, std::span<const DataType> among = {}) {
  std::vector<DataType> lots;
  for (const Samples& samples : all_samples()) {
    if (among.empty() || has(among, samples.type)) {
      lots.insert(lots.end(), samples.weight, samples.type);
    }
  }
  return random.pick(lots);
}

bool may_stand(const Form& form, Place place) {
  if (form.is_random) return place.random;
  return form.role == Role::operation || (form.role == Role::subquery && place.subqueries);
}

bool may_stand_anywhere(const Term& term) {
  bool plain = true;
  each_term(term, [&](const Term& inner) {
    plain = plain && inner.role != Role::subquery && !absl::StrContains(inner.text, "()");
  });
  return plain;
}

}  // namespace

Expressions::Expressions(const Steering& steering, Random& random, Input input)
    : steering_(steering),
      random_(random),
      input_(std::move(input)),
      odd_percent_(random.pick(std::array{0, 0, 15, 30, 60})),
      random_percent_(random.percent(20) ? 45 : 0) {
  const DataType main = weighted_type(random);
  if (random.percent(12)) divisor_ = column(TypeId::integer);
  favourites_ = {main, main, main, random.percent(50) ? main : weighted_type(random)};
}

DataType Expressions::some_type() { return random_.pick(favourites_); }

DataType Expressions::type_among(std::span<const DataType> types) {
  const DataType favourite = some_type();
  return has(types, favourite) && random_.percent(92) ? favourite : weighted_type(random_, types);
}

Value Expressions::value(DataType type) {
  if (!steering_.values.empty() && random_.percent(30)) {
    std::vector<Value> mentioned;
    std::ranges::copy_if(steering_.values, std::back_inserter(mentioned),
                         [&](const Value& one) { return one.type() == type; });
    if (!mentioned.empty()) return random_.pick(mentioned);
  }
  const Samples& samples = samples_of(type);
  return random_.pick(random_.percent(odd_percent_) ? samples.odd : samples.usual);
}

Term Expressions::column(DataType type, Side side) {
  return {.role = Role::column, .type = type, .number = random_.next(), .side = side};
}

Term Expressions::leaf(DataType type, Place place) {
  if (random_.percent(68)) {
    return column(type, place.sides.empty() ? Side::any : random_.pick(place.sides));
  }
  Term term = literal(random_.percent(10) ? Value::null(type) : value(type));
  term.number = random_.next();
  return term;
}

Term Expressions::unwished(DataType type, Place place) {
  if (place.random && random_.percent(random_percent_)) {
    if (const Form* form = pick_form(type, &Form::is_random)) return *apply(*form, type, place, {});
  }
  if (divisor_ && random_.percent(60)) {
    for (const auto& [result, sql] : {random_.pick(guarded_forms), random_.pick(guarded_forms)}) {
      if (type.is(result)) return {Role::operation, type, sql, {*divisor_}, {}, {}, random_.next()};
    }
  }
  if (!reusable_.empty() && random_.percent(20)) {
    Term earlier = random_.pick(reusable_);
    if (earlier.type == type) return earlier;
  }
  const bool is_leaf = type.is(TypeId::boolean) ? random_.percent(place.depth < 0 ? 100 : 12)
                                                : place.depth <= 0 || random_.percent(55);
  const auto suits = [&](const Form& form) { return !form.is_random && may_stand(form, place); };
  const Form* form = is_leaf ? nullptr : pick_form(type, suits);
  const Attempt made = form ? apply(*form, type, place, {}) : std::nullopt;
  Term term = made ? *made : leaf(type, place);
  if (may_stand_anywhere(term)) reusable_.push_back(term);
  return term;
}

// Types are guessed from the top, so a wish further down may refuse them.
Expressions::Attempt Expressions::retried(absl::FunctionRef<Attempt()> attempt) {
  const auto captures = captures_;
  for (int tries = 0; tries < 40; ++tries) {
    if (Attempt made = attempt()) return made;
    captures_ = captures;
    if (tries % 2 == 1) std::ranges::fill(favourites_, weighted_type(random_));
  }
  return std::nullopt;
}

Term Expressions::scalar(DataType type, Place place, const Wish& wish) {
  const Attempt made = retried([&] { return wished(type, place, wish); });
  return made ? *made : unwished(type ? type : some_type(), place);
}

Term Expressions::aggregate_call(Place place, const Wish& wish) {
  const auto attempt = [&](const Wish& asked) -> Attempt {
    const Form* form = pick_form({}, [&](const Form& one) {
      if (one.role != Role::aggregate_call) return false;
      return asked.kind() ? fits(one, asked) : one.result.variable != 'r';
    });
    return form ? apply(*form, {}, place, asked) : std::nullopt;
  };
  const Attempt made = retried([&] { return attempt(wish); });
  return made ? *made : *attempt({});
}

Term Expressions::subquery(DataType type, Place place) {
  const Attempt made = retried([&] {
    const auto suits = [](const Form& form) { return form.role == Role::subquery; };
    return apply(*pick_form(type, suits), type, place, {});
  });
  return made ? *made : leaf(type, place);
}

Term Expressions::around(const Term& operand, Place place) {
  const auto takes_it = [&](const Slot& slot) {
    return !slot.small_literal && has(slot.types, operand.type);
  };
  const Form& form = *pick_form({}, [&](const Form& one) {
    return one.role == Role::operation && !one.has_lambda() &&
           std::ranges::any_of(one.operands, takes_it);
  });
  favourites_.push_back(operand.type);
  const Attempt made = retried([&]() -> Attempt {
    Attempt outer = apply(form, {}, place, {});
    const size_t index = random_.below(form.operands.size());
    if (!outer || !takes_it(form.operands[index]) || outer->parts[index].type != operand.type) {
      return std::nullopt;
    }
    outer->parts[index] = operand;
    return outer;
  });
  return made ? *made : operand;
}

Expressions::Attempt Expressions::wished(DataType type, Place place, const Wish& wish) {
  for (const std::string& name : wish.names()) {
    const auto bound = captures_.find(name);
    if (bound == captures_.end()) continue;
    return !type || bound->second.type == type ? Attempt(bound->second) : std::nullopt;
  }
  Attempt made = wished_anew(type, place, wish);
  for (const std::string& name : wish.names()) {
    if (made) captures_.emplace(name, *made);
  }
  return made;
}

Expressions::Attempt Expressions::wished_anew(DataType type, Place place, const Wish& wish) {
  const DataType guess = type ? type : some_type();
  if (wish.asks_for("Literal")) return wished_literal(guess, wish.at("value", random_));
  if (wish.asks_for("Attribute") || wish.asks_for("UnresolvedColumn") ||
      wish.asks_for("InputColumn")) {
    if (!wish.at("type", random_).allows(guess)) return std::nullopt;
    return column(guess, place.sides.empty() ? Side::any : random_.pick(place.sides));
  }
  if (wish.is(Shape::value)) return wished_literal(guess, wish);
  if (wish.is(Shape::predicate) && random_.percent(50)) {
    // Only leaves can be tried on a predicate. Larger operands are left to chance and feedback.
    const bool takes_columns = wish.allows<Expr>(Attribute(1, "x", guess, random_.percent(50)));
    if (takes_columns && random_.percent(70)) return column(guess);
    if (Attempt made = wished_literal(guess, wish)) return made;
  }
  if (!wish.kind()) return unwished(guess, place);

  const auto suits = [&](const Form& form) { return may_stand(form, place) && fits(form, wish); };
  const Form* form = pick_form(type, suits);
  place.depth = std::max(place.depth, 1);
  return form ? apply(*form, type, place, wish) : std::nullopt;
}

// `wish` is for the value, or for the whole Literal.
Expressions::Attempt Expressions::wished_literal(DataType type, const Wish& wish) {
  const auto allowed = [&](const Value& one) {
    return one.type() == type && wish.allows(one) &&
           (!wish.tests<Expr>() || wish.allows<Expr>(Literal(one)));
  };
  const Samples& samples = samples_of(type);
  std::vector<Value> choices{Value::null(type)};
  for (const auto* values : {&samples.usual, &samples.odd, &steering_.values}) {
    std::ranges::copy(*values, std::back_inserter(choices));
  }
  std::erase_if(choices, std::not_fn(allowed));
  if (choices.empty()) return std::nullopt;
  const Value usual = value(type);
  Term term = literal(allowed(usual) && random_.percent(60) ? usual : random_.pick(choices));
  term.number = random_.next();
  return term;
}

const Form* Expressions::pick_form(DataType type, absl::FunctionRef<bool(const Form&)> suits) {
  const Form* chosen = nullptr;
  size_t total = 0;
  for (const auto* forms : {&standard_forms(), &steering_.forms}) {
    for (const Form& form : *forms) {
      if ((type && !has(form.result.types, type)) || !suits(form)) continue;
      total += form.weight;
      if (random_.below(total) < static_cast<size_t>(form.weight)) chosen = &form;
    }
  }
  return chosen;
}

bool Expressions::fits(const Form& form, const Wish& wish) {
  if (wish.asks_for("UnresolvedFunction")) {
    if (form.function.empty() || !wish.at("name", random_).allows(form.function)) return false;
  } else if (form.kind.empty() || !wish.asks_for(form.kind) ||
             !wish.at("function", random_).allows(FunctionRef(form.function.c_str()))) {
    return false;
  }
  // A `list(...)` needs a form whose last element in that field is its own last.
  return std::ranges::all_of(wish.kind()->fields, [&](const FieldInfo& field) {
    const Wish list = wish.at(field.name, random_);
    const auto reaches = [&](size_t index) {
      const std::string path = fmt::format("{}.{}", field.name, index);
      return std::ranges::any_of(form.operands,
                                 [&](const Slot& slot) { return slot.path.starts_with(path); });
    };
    return !list.is(Shape::list) ||
           (!reaches(list.size()) && (list.size() == 0 || reaches(list.size() - 1)));
  });
}

Expressions::Attempt Expressions::operand(const Slot& slot, Types& types, Place place,
                                          const Wish& wish) {
  DataType& type = types[slot.variable];
  // An operand that is asked to be some operation knows its type best.
  if (!type && wish.kind() && random_.percent(50)) {
    Attempt made = wished({}, place, wish);
    if (!made || !has(slot.types, made->type)) return std::nullopt;
    type = made->type;
    return made;
  }
  if (!type) type = type_among(slot.types);
  if (slot.variable == 'M' && random_.percent(70)) type = weighted_type(random_, slot.types);
  if (!slot.small_literal) return wished(type, place, wish);
  if (wish.is(Shape::value)) return wished_literal(type, wish);
  return literal(random_.pick(samples_of(type).usual));
}

// What a subquery selects. An aggregate makes sure that a scalar one has a single row.
Expressions::Attempt Expressions::selected(const Form& form, Types& types) {
  const Slot& slot = form.operands.back();
  const Place inside{.depth = random_.percent(75) ? -1 : 1};
  if (!random_.percent(form.result.variable == slot.variable ? 80 : 10)) {
    return operand(slot, types, inside, {});
  }
  const DataType type = types[slot.variable];
  const Form* call = pick_form(type, [](const Form& one) {
    return one.role == Role::aggregate_call && one.result.variable != 'r';
  });
  const Attempt made = apply(*call, type, inside, {});
  return made && made->trust == Trust::exact ? made : std::nullopt;
}

Expressions::Attempt Expressions::apply(const Form& form, DataType type, Place place,
                                        const Wish& wish) {
  if (form.has_lambda()) place.subqueries = place.random = false;
  Types types{{form.result.variable, type}};
  Term term{.role = form.role, .text = form.sql, .number = random_.next()};
  for (const Slot& slot : form.operands) {
    const bool is_selected = form.role == Role::subquery && &slot == &form.operands.back();
    const Attempt part = is_selected
                             ? selected(form, types)
                             : operand(slot, types, place.deeper(), wish.at(slot.path, random_));
    if (!part) return std::nullopt;
    term.parts.push_back(*part);
  }
  term.type = types[form.result.variable];
  if (!term.type) {
    term.type = random_.percent(50) ? type_among(form.result.types)
                                    : weighted_type(random_, form.result.types);
  }
  if (!wish.at("type", random_).allows(term.type)) return std::nullopt;
  absl::StrReplaceAll({{"$T", to_sql(term.type)}}, &term.text);

  if (form.role == Role::subquery) term.inputs.push_back(input_(wish.at("plan", random_)));
  if (form.role == Role::aggregate_call) {
    const Wish distinct = wish.at("distinct", random_);
    if (distinct.allows(true) && (!distinct.allows(false) || random_.percent(25))) {
      absl::StrReplaceAll({{"($0", "(DISTINCT $0"}}, &term.text);
    }
    const Wish filter = wish.at("filter", random_);
    if (filter.kind() || (!filter.is(Shape::value) && random_.percent(15))) {
      term.text += fmt::format(" FILTER (WHERE ${})", term.parts.size());
      term.parts.push_back(scalar(TypeId::boolean, {.depth = 0}, filter));
    }
    const bool picks = form.result.variable == 'T';
    if (term.type.is_floating() && !picks) term.trust = Trust::rounded;
    if (has(order_dependent_aggregates, form.function)) term.trust = Trust::arbitrary;
  }
  return term;
}

}  // namespace graft::check
