// A Select becomes, from the top down and each only where needed:
//
//   Project     drops the columns that only ORDER BY reads
//   Sort
//   Aggregate   DISTINCT
//   Project     the results, and the other sort keys
//   Filter      HAVING
//   Aggregate   GROUP BY

#include <absl/strings/match.h>

#include "graft/algebra/interfaces/function.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/aggregation.h"
#include "graft/analyzer/resolution/columns.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

// Grouping sets make keys NULL, also for a subquery that was resolved before that is known.
NamedPlan with_nullable_names(const NamedPlan& input) {
  Names names;
  for (NamedColumn column : input->names->columns()) {
    column.value = as_nullable(AttributeRef(column.value));
    names.add(std::move(column));
  }
  return named(std::move(names), input->plan);
}

bool is_aggregate_function(const Expr& expr, Context& context) {
  const auto* use = expr.as(UnresolvedFunction);
  if (!use) return false;
  const auto function = context.get<const Registry>().find<Function>(use->name);
  return dynamic_cast<const AggregateFunction*>(function.get()) || use->name == "grouping" ||
         use->name == "grouping_id";
}

class SelectResolver {
 public:
  SelectResolver(const SelectNode& select, const NamedPlan& input, Context& context)
      : select_(select),
        input_(has_grouping_sets(select.grouping) ? with_nullable_names(input) : input),
        context_(context) {}

  Plan resolve_all() {
    for (const Expr& column : select_.columns) add_result(column);
    aggregates_ = !select_.grouping.empty() || select_.having || !aggregation_.is_empty();
    if (aggregates_) group();
    if (select_.having) {
      const NameScope having = scope(Clause::having, &results_, &aggregation_);
      having_ = aggregation_.lift(
          resolve_condition(bind_to_input(select_.having, Clause::having), having, context_));
    }
    for (const Expr& key : select_.order) add_sort_key(Ref<SortOrderKind>(key));
    return build();
  }

 private:
  NameScope scope(Clause clause, const Names* results, Aggregation* aggregation) const {
    return {clause, *input_->names, output_ids(input_->plan), results, aggregation};
  }

  void add_result(const Expr& column) {
    const NameScope here = scope(Clause::select, &aliases_, &aggregation_);
    if (const auto* alias = column.as(UnresolvedAlias)) {
      const NamedColumn result{alias->name, reusable(resolve(alias->child, here, context_))};
      aliases_.add(result);
      return results_.add(result);
    }
    const Expr value = column.is(Star) ? Expr() : resolve(column, here, context_);
    const EnterScope entered(here, context_);
    if (value) return results_.add({result_name(column), value});
    const auto columns = expand_star(Ref<StarKind>(column), context_);
    if (input_->names->columns().empty() && columns.empty()) {
      throw Error("INVALID_USAGE_OF_STAR_OR_REGEX", "There is no column for `*` to stand for.",
                  column.origin());
    }
    for (const NamedColumn& one : columns) results_.add({one.name, one.value});
  }

  // `GROUP BY ALL` and `ORDER BY ALL`, unless a column has that name.
  bool means_all(const Expr& key, size_t keys) const {
    const auto* column = key.as(UnresolvedColumn);
    return keys == 1 && column && column->name.size() == 1 &&
           absl::EqualsIgnoreCase(column->name[0], "all") && !input_->names->find(column->name) &&
           !results_.find(column->name);
  }

  // The result that a key is, by its position or as a bare name.
  Expr result_for(const Expr& key, Clause clause) const {
    const bool groups = clause == Clause::group_by;
    const auto& results = results_.columns();
    if (const auto* ordinal = key.as(Ordinal)) {
      if (ordinal->position >= 1 && std::cmp_less_equal(ordinal->position, results.size())) {
        return results[ordinal->position - 1].value;
      }
      throw Error(groups ? "GROUP_BY_POS_OUT_OF_RANGE" : "ORDER_BY_POS_OUT_OF_RANGE",
                  fmt::format("There is no result column {}: they go from 1 to {}.",
                              ordinal->position, results.size()),
                  key.origin());
    }
    const auto* column = key.as(UnresolvedColumn);
    if (!column || column->name.size() > 1) return {};
    if (groups && !input_->names->candidates({}, column->name[0]).empty()) return {};
    const auto found = results_.candidates({}, column->name[0]);
    return found.size() == 1 ? found[0]->value : Expr();
  }

  Expr grouping_key(const Expr& key) {
    if (resolved(key)) return key;
    Expr value = result_for(key, Clause::group_by);
    if (!value) value = resolve(key, scope(Clause::group_by, &aliases_, nullptr), context_);
    if (!aggregation_.is_read_by(value)) return value;
    throw Error(key.is(Ordinal) ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE",
                fmt::format("GROUP BY cannot use {}, which aggregates.", quoted(value)),
                key.origin());
  }

  Exprs keys_for_all() const {
    Exprs keys;
    ColumnSet read;
    for (const NamedColumn& result : results_.columns()) {
      read |= references(result.value);
      if (!aggregation_.is_read_by(result.value)) keys.push_back(result.value);
    }
    if (!keys.empty() || !read.intersects(output_ids(input_->plan))) return keys;
    throw Error("UNRESOLVED_ALL_IN_GROUP_BY",
                "GROUP BY ALL finds no key, since every result column aggregates; name the keys.",
                select_.grouping[0].origin());
  }

  void group() {
    const Exprs& clause = select_.grouping;
    const bool all = !clause.empty() && means_all(clause[0], clause.size());
    Grouping grouping = resolve_grouping(all ? keys_for_all() : clause,
                                         [&](const Expr& key) { return grouping_key(key); });
    aggregation_.group_by(std::move(grouping), output_ids(input_->plan), context_);
    unlifted_ = std::exchange(results_, Names());
    for (const NamedColumn& result : unlifted_.columns()) {
      results_.add({result.name, aggregation_.lift(result.value)});
    }
  }

  // Results come first in HAVING and ORDER BY, but the input does inside an aggregate function, and
  // in HAVING also where that makes a key. This resolves those parts ahead of the rest.
  //   SELECT upper(a) AS a, sum(b) AS b FROM t GROUP BY upper(a) HAVING sum(b) > 0 AND a = 'X'
  Expr bind_to_input(const Expr& expr, Clause clause) {
    if (!aggregates_) return expr;
    const NameScope input_first = scope(Clause::select, &unlifted_, &aggregation_);
    uint32_t largest_key = 0;
    if (clause == Clause::having && hides_a_column()) {
      for (const Expr& key : aggregation_.keys()) largest_key = std::max(largest_key, key.size());
    }
    return expr.transform_down(GRAFT_CASES {
      GRAFT_CASE((part), part = any<Expr>(), when(!resolved(part))) {
        if (is_aggregate_function(part, context_)) return resolve(part, input_first, context_);
        return part.size() <= largest_key ? as_key(part) : Expr();
      };
    });
  }

  bool hides_a_column() const {
    return std::ranges::any_of(aliases_.columns(), [&](const NamedColumn& alias) {
      return !input_->names->candidates({}, alias.name).empty();
    });
  }

  Expr as_key(const Expr& part) {
    try {
      const Expr value = resolve(part, scope(Clause::group_by, nullptr, nullptr), context_);
      const Exprs& keys = aggregation_.keys();
      return std::ranges::find(keys, value) == keys.end() ? Expr() : value;
    } catch (const Error&) {
      return {};  // it means nothing on the input alone
    }
  }

  void add_sort_key(const Ref<SortOrderKind>& key) {
    if (means_all(key->child, select_.order.size())) {
      for (const NamedColumn& result : results_.columns())
        sort_keys_.push_back({key, result.value});
      return;
    }
    Expr value = result_for(key->child, Clause::order_by);
    if (!value) {
      const NameScope here =
          scope(Clause::order_by, &results_, aggregates_ ? &aggregation_ : nullptr);
      value = resolve(bind_to_input(key->child, Clause::order_by), here, context_);
      if (aggregates_) value = aggregation_.lift(value);
    }
    sort_keys_.push_back({key, std::move(value)});
  }

  [[gnu::noinline]] Plan build() {
    Plan plan = aggregates_ ? aggregation_.build(input_->plan, context_) : input_->plan;
    std::vector<NamedColumn> columns = results_.columns();
    std::vector<Expr*> evaluated;
    for (NamedColumn& column : columns) evaluated.push_back(&column.value);
    for (SortKey& key : sort_keys_) evaluated.push_back(&key.value);
    if (having_) evaluated.push_back(&having_);
    plan = draw_once(evaluated, plan);
    if (having_) plan = checked(Filter(having_, std::move(plan)), context_);

    if (!sort_keys_.empty()) return sorted(std::move(columns), plan);
    NamedPlan result = project(std::move(columns), plan, context_);
    return select_.distinct ? Named(result->names, distinct_rows(result->plan)) : result;
  }

  Plan sorted(std::vector<NamedColumn> columns, const Plan& input) {
    const size_t width = columns.size();
    absl::flat_hash_map<Expr, size_t> positions;
    for (size_t i = 0; i < width; ++i) positions.try_emplace(columns[i].value, i);
    for (const SortKey& key : sort_keys_) {
      if (select_.distinct || !positions.try_emplace(key.value, columns.size()).second) continue;
      columns.push_back({to_string(key.value, Detail::brief), key.value});
    }
    const NamedPlan projected = project(std::move(columns), input, context_);
    const Plan plan = select_.distinct ? distinct_rows(projected->plan) : projected->plan;

    Exprs order;
    for (const SortKey& key : sort_keys_) {
      const Expr sort =
          key.written.with(SortOrder.child = over_columns(key.value, positions, plan));
      order.push_back(resolve_alone(sort, context_));
    }
    const auto& results = projected->names->columns();
    const Plan sort = Sort(std::move(order), plan);
    if (results.size() == width) return Named(projected->names, sort);
    return project({results.begin(), results.begin() + static_cast<ptrdiff_t>(width)}, sort,
                   context_);
  }

  // A sort key in terms of the columns of `plan`. After DISTINCT, no others are left.
  Expr over_columns(const Expr& key, const absl::flat_hash_map<Expr, size_t>& positions,
                    const Plan& plan) const {
    const Attributes& columns = output_of(plan);
    if (const auto found = positions.find(key); found != positions.end()) {
      return columns[found->second];
    }
    const Expr value = key.transform_down(GRAFT_CASES {
      GRAFT_CASE((part), part = any<Expr>(), when(!foldable(part) && positions.contains(part))) {
        return columns[positions.at(part)];
      };
    });
    const ColumnSet local = output_ids(input_->plan) | aggregation_.ids() | aggregation_.key_ids();
    if (!(references(value) - output_ids(plan)).intersects(local)) return value;
    throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                fmt::format("After SELECT DISTINCT, ORDER BY can use only the result columns, and "
                            "{} needs another.",
                            quoted(key)),
                key.origin());
  }

  struct SortKey {
    Ref<SortOrderKind> written;
    Expr value;
  };

  const SelectNode& select_;
  const NamedPlan input_;
  Context& context_;

  Names results_;   // once grouped, in terms of the Aggregate's columns
  Names unlifted_;  // the results before that
  Names aliases_;   // the results that AS names
  bool aggregates_ = false;
  Aggregation aggregation_;
  Expr having_;
  std::vector<SortKey> sort_keys_;
};

}  // namespace

GRAFT_RULE_TO(ResolveSelects, Plan) {
  GRAFT_CASE((select, input), select = Select.where(Select.child = (input = Named.where()))) {
    // It is too large for the stack, of which each level of subqueries takes its share.
    return std::make_unique<SelectResolver>(*select, input, context)->resolve_all();
  };
}

}  // namespace graft::analyzer
