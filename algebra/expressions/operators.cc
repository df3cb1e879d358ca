// The behaviour of the operators, apart from arithmetic.

#include "graft/algebra/expressions/operators.h"

#include <algorithm>
#include <string_view>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/coercion.h"
#include "graft/algebra/expressions/symbols.h"

namespace graft {
namespace {

bool is_boolean(const Expr& expr) { return type_of(expr).is(TypeId::boolean); }
bool is_string(const Expr& expr) { return type_of(expr).is(TypeId::string); }

bool all_have_type(const Exprs& exprs, DataType type) {
  return std::ranges::all_of(exprs, [&](const Expr& expr) { return type_of(expr) == type; });
}

void describe_predicate(std::string_view function, ExprFacts& facts) {
  facts.type = TypeId::boolean;
  facts.strict = true;
  facts.function = function;
}

// The escape may come only before a wildcard or itself.
bool is_valid_pattern(std::string_view pattern, std::string_view escape) {
  if (escape.empty()) return false;
  for (size_t at = pattern.find(escape); at != pattern.npos; at = pattern.find(escape)) {
    pattern.remove_prefix(at + escape.size());
    if (pattern.starts_with(escape)) {
      pattern.remove_prefix(escape.size());
    } else if (!pattern.starts_with('%') && !pattern.starts_with('_')) {
      return false;
    }
  }
  return true;
}

bool pattern_can_fail(const LikeNode& like) {
  const auto* pattern = like.pattern.as(Literal);
  const auto* escape = like.escape.as(Literal);
  if (!pattern || !escape) return true;
  return !pattern->value.is_null() && !escape->value.is_null() &&
         !is_valid_pattern(pattern->value.bytes(), escape->value.bytes());
}

}  // namespace

GRAFT_BEHAVIOUR(Literal) {
  facts.type = node->value.type();
  facts.nullable = node->value.is_null();
}

GRAFT_BEHAVIOUR(Comparison) {
  const DataType type = type_of(node->left);
  if (type != type_of(node->right) || !type.is_orderable()) return;
  describe_predicate(node.is(EqualNullSafe) ? "" : symbol_of(node), facts);
  if (node.is(EqualNullSafe)) facts.strict = facts.nullable = false;
}

GRAFT_BEHAVIOUR(Connective) {
  if (is_boolean(node->left) && is_boolean(node->right)) facts.type = TypeId::boolean;
}

GRAFT_BEHAVIOUR(Not) {
  if (is_boolean(node->child)) describe_predicate("not", facts);
}

GRAFT_BEHAVIOUR(NullTest) {
  facts.type = TypeId::boolean;
  facts.nullable = false;
}

GRAFT_BEHAVIOUR(In) {
  const DataType type = type_of(node->value);
  if (type.is_orderable() && all_have_type(node->candidates, type)) facts.type = TypeId::boolean;
}

GRAFT_BEHAVIOUR(Like) {
  if (!is_string(node->text) || !is_string(node->pattern) || !is_string(node->escape)) return;
  describe_predicate("like", facts);
  facts.can_fail |= pattern_can_fail(*node);
}

GRAFT_BEHAVIOUR(StringTest) {
  if (!is_string(node->text) || !is_string(node->part)) return;
  describe_predicate(symbol_of(node), facts);
}

GRAFT_BEHAVIOUR(Conversion) {
  const DataType from = type_of(node->child);
  if (!node->type || !can_cast(from, node->type)) return;
  facts.type = node->type;
  facts.strict = true;
  facts.function = node.is(TryCast) ? "try_cast" : "cast";
  (node.is(TryCast) ? facts.nullable : facts.can_fail) |= cast_can_fail(from, node->type);
  // NaN and the infinities become NULL.
  facts.nullable |= from.is_floating() && node->type.is(TypeId::decimal);
  facts.nullable |= is_calendar_interval(node->type);  // and so does malformed text
}

GRAFT_BEHAVIOUR(When) {
  if (is_boolean(node->condition)) facts.type = type_of(node->result);
  facts.nullable = nullable(node->result);
  facts.foldable = false;
}

GRAFT_BEHAVIOUR(CaseWhen) {
  if (!node->otherwise || !all_have_type(node->branches, type_of(node->otherwise))) return;
  facts.foldable = foldable(node->otherwise);
  for (const Expr& branch : node->branches) {
    const auto* when = branch.as(When);
    if (!when) return;
    facts.foldable &= foldable(when->condition) && foldable(when->result);
  }
  facts.type = type_of(node->otherwise);
}

GRAFT_BEHAVIOUR(Coalesce) {
  const Exprs& values = node->values;
  if (values.empty() || !all_have_type(values, type_of(values.front()))) return;
  facts.type = type_of(values.front());
  facts.nullable = std::ranges::all_of(values, [](const Expr& value) { return nullable(value); });
}

GRAFT_BEHAVIOUR(PassOnError) {
  if (is_boolean(node->condition)) facts.type = TypeId::boolean;
  facts.can_fail = false;
}

GRAFT_BEHAVIOUR(GetField) {
  const DataType record = type_of(node->child);
  if (!record.is(TypeId::structure) || node->index >= record.fields().size()) return;
  facts.type = record.fields()[node->index].type;
  facts.nullable = true;
  facts.strict = true;
}

GRAFT_BEHAVIOUR(SortOrder) {
  if (type_of(node->child).is_orderable()) facts.type = type_of(node->child);
  facts.foldable = false;
}

GRAFT_BEHAVIOUR(Tuple) {
  facts.type = TypeId::null;
  facts.foldable = false;
}

}  // namespace graft
