#include "graft/analyzer/resolution/aggregation.h"

#include "graft/algebra/interfaces/function.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/lambdas.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

const NameScope& owner_of(const ColumnSet& read, Context& context) {
  const auto& scopes = context.get<Resolver>().scopes;
  for (size_t i = scopes.size(); i-- > 0;) {
    const NameScope& scope = *scopes[i];
    if (read.intersects(scope.ids)) return scope;
    if (scope.aggregation && read.intersects(scope.aggregation->ids())) return scope;
  }
  return *scopes.back();
}

Error misplaced(const Expr& function, Clause clause) {
  const std::string name = quoted(function);
  if (clause == Clause::where) {
    return {"INVALID_WHERE_CONDITION",
            fmt::format("WHERE cannot use the aggregate {}; HAVING can.", name)};
  }
  if (clause == Clause::group_by) {
    return {"GROUP_BY_AGGREGATE", fmt::format("GROUP BY cannot use the aggregate {}.", name)};
  }
  return {
      "UNSUPPORTED_EXPR_FOR_OPERATOR",
      fmt::format("The aggregate {} can only be in a SELECT list, in HAVING, or in the ORDER BY "
                  "of a query that aggregates.",
                  name)};
}

Error grouping_without_sets(const Expr& use) {
  return {"UNSUPPORTED_GROUPING_EXPRESSION",
          fmt::format("{} needs ROLLUP, CUBE or GROUPING SETS.", quoted(use)), use.origin()};
}

// `b + a` is the key `a + b`.
Expr commuted(const Expr& key) {
  if (const auto* sum = key.as(Add)) return Add(sum->right, sum->left);
  if (const auto* product = key.as(Multiply)) return Multiply(product->right, product->left);
  return key;
}

Expr defined_as(const AttributeRef& column, const Expr& value) {
  if (value == column) return value;
  Expr alias = Alias(value, column->name, column->id);
  alias.adopt_origin(value.origin());
  return alias;
}

}  // namespace

Expr Aggregation::add_call(const Expr& aggregate_call, Context& context) {
  Expr& column = collected_[aggregate_call];
  if (column && deterministic(aggregate_call)) return column;
  aggregates_.push_back(
      new_alias(aggregate_call, to_string(aggregate_call, Detail::brief), context));
  ids_.insert(aggregates_.back().as(Alias)->id);
  return column = to_attribute(aggregates_.back());
}

Expr Aggregation::add_indicator(const Ref<UnresolvedFunctionKind>& use, DataType type,
                                Context& context) {
  Expr& column = collected_[use];
  if (column) return column;
  indicators_.push_back(
      {use, new_attribute({to_string(use, Detail::brief), type, false}, context)});
  ids_.insert(indicators_.back().column->id);
  return column = indicators_.back().column;
}

void Aggregation::group_by(Grouping grouping, const ColumnSet& input, Context& context) {
  grouping_ = std::move(grouping);
  const bool has_sets = !grouping_.sets.empty();
  for (const Expr& key : grouping_.keys) {
    const auto* attribute = key.as(Attribute);
    if (attribute && input.contains(attribute->id) && !has_sets) {
      key_columns_.emplace_back(key);
      continue;
    }
    const AttributeRef column = new_attribute(
        {to_string(key, Detail::brief), type_of(key), has_sets || nullable(key)}, context);
    key_columns_.push_back(column);
    computed_keys_[key] = column;
    computed_keys_.try_emplace(commuted(key), column);
    if (attribute) renamed_keys_[attribute->id] = column;
  }
  ungrouped_ = input - ColumnSet(key_columns_);
}

Expr Aggregation::lift(const Expr& expr) const {
  if (const auto key = computed_keys_.find(expr); key != computed_keys_.end()) return key->second;
  Expr lifted = expr;
  if (!computed_keys_.empty()) {
    // A constant inside an expression stays: a function may need it to be a literal.
    lifted = lifted.transform_down(GRAFT_CASES {
      GRAFT_CASE((part), part = any<Expr>(), when(!foldable(part))) {
        const auto key = computed_keys_.find(part);
        return key == computed_keys_.end() ? Expr() : key->second;
      };
    });
    if (has_subquery(lifted)) lifted = substitute(lifted, renamed_keys_);
  }
  if (!references(lifted).intersects(ungrouped_)) return lifted;

  const auto columns = collect(lifted, Attribute, Scope::enter_nested);
  const AttributeRef& culprit = *std::ranges::find_if(
      columns, [&](const AttributeRef& column) { return ungrouped_.contains(column->id); });
  throw Error(
      grouping_.keys.empty() && grouping_.sets.empty() ? "MISSING_GROUP_BY" : "MISSING_AGGREGATION",
      fmt::format("The column {} must be in GROUP BY, or inside an aggregate function such "
                  "as any_value().",
                  quoted(culprit)),
      culprit.origin());
}

Plan Aggregation::build(Plan input, Context& context) {
  std::vector<Expr*> evaluated;
  for (Expr& key : grouping_.keys) evaluated.push_back(&key);
  for (Expr& aggregate : aggregates_) evaluated.push_back(&aggregate);
  input = draw_once(evaluated, input);
  if (!grouping_.sets.empty()) return build_with_sets(std::move(input), context);
  if (!indicators_.empty()) throw grouping_without_sets(indicators_[0].use);

  Exprs keys;
  for (size_t i = 0; i < key_columns_.size(); ++i) {
    keys.push_back(defined_as(key_columns_[i], grouping_.keys[i]));
  }
  return Aggregate(std::move(keys), aggregates_, std::move(input));
}

// A bit for each argument, set if the grouping set leaves that key out.
Expr Aggregation::indicator_value(const Indicator& indicator, const std::vector<bool>& set) const {
  const Exprs& keys = grouping_.keys;
  const Exprs& arguments = indicator.use->arguments.empty() ? keys : indicator.use->arguments;
  if (arguments.size() >= 64) throw unsupported("grouping_id() of more than 63 keys");
  int64_t bits = 0;
  for (const Expr& argument : arguments) {
    const auto key = std::ranges::find(keys, argument);
    if (key == keys.end()) {
      throw Error(indicator.use->name == "grouping" ? "GROUPING_COLUMN_MISMATCH"
                                                    : "GROUPING_ID_COLUMN_MISMATCH",
                  fmt::format("{} is not a key of GROUP BY.", quoted(argument)), argument.origin());
    }
    bits = bits << 1 | (set[key - keys.begin()] ? 0 : 1);
  }
  return Literal(Value::of_integer(indicator.column->type, bits));
}

// Each row is repeated for each set, with NULL for the keys that the set leaves out. The set's
// number is one more key, which keeps those NULLs apart from the data's.
Plan Aggregation::build_with_sets(Plan input, Context& context) {
  Exprs computed;
  Attributes keys = key_columns_;
  for (size_t i = 0; i < keys.size(); ++i) {
    computed.push_back(new_alias(grouping_.keys[i], keys[i]->name, context));
  }
  const Attributes key_values = to_attributes(computed);
  keys.push_back(new_attribute({"grouping_set", TypeId::integer, false}, context));
  for (const Indicator& indicator : indicators_) keys.push_back(indicator.column);

  Attributes output = keys;
  Exprs arguments;
  Substitution repeated;
  const ColumnSet read = references(aggregates_);
  for (const AttributeRef& column : output_of(input)) {
    if (!read.contains(column->id)) continue;
    arguments.push_back(column);
    output.push_back(new_attribute({column->name, column->type}, context));
    repeated[column->id] = output.back();
  }
  computed.insert(computed.end(), arguments.begin(), arguments.end());

  Exprs projections;
  for (const std::vector<bool>& set : grouping_.sets) {
    Exprs row;
    for (size_t i = 0; i < set.size(); ++i) {
      row.push_back(set[i] ? Expr(key_values[i]) : Literal(Value::null(keys[i]->type)));
    }
    row.push_back(Literal(static_cast<int32_t>(projections.size())));
    for (const Indicator& indicator : indicators_) row.push_back(indicator_value(indicator, set));
    row.insert(row.end(), arguments.begin(), arguments.end());
    projections.push_back(Tuple(std::move(row)));
  }

  Exprs aggregates;
  for (const Expr& aggregate : aggregates_) aggregates.push_back(substitute(aggregate, repeated));
  return Aggregate(to_exprs(keys), std::move(aggregates),
                   Expand(std::move(output), std::move(projections),
                          Project(std::move(computed), std::move(input))));
}

bool is_aggregate_function(const Expr& expr, Context& context) {
  const auto* use = expr.as(UnresolvedFunction);
  if (!use) return false;
  const auto function = context.get<const Registry>().find<Function>(use->name);
  return dynamic_cast<const AggregateFunction*>(function.get()) || use->name == "grouping" ||
         use->name == "grouping_id";
}

Expr collect_aggregate(const Expr& aggregate_call, Context& context) {
  refuse_lambda_parameters(aggregate_call, context);
  const ColumnSet read = references(aggregate_call);
  const NameScope& owner = owner_of(read, context);
  if (!owner.aggregation) throw misplaced(aggregate_call, owner.clause);
  if (read.intersects(owner.aggregation->ids())) {
    const Expr& filter = aggregate_call.as(AggregateCall)->filter;
    const bool in_filter = filter && owner.aggregation->is_read_by(filter);
    throw Error(
        in_filter ? "INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE" : "NESTED_AGGREGATE_FUNCTION",
        fmt::format("The aggregate {} has another inside it, which needs a subquery.",
                    quoted(aggregate_call)));
  }
  return owner.aggregation->add_call(aggregate_call, context);
}

Expr collect_grouping(const Ref<UnresolvedFunctionKind>& use, DataType type, Context& context) {
  const NameScope& owner = owner_of(references(use), context);
  if (!owner.aggregation) throw grouping_without_sets(use);
  return owner.aggregation->add_indicator(use, type, context);
}

}  // namespace graft::analyzer
