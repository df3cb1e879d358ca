// A Select becomes, from the top down and each only where needed:
//
//   Project     drops the columns that only ORDER BY reads
//   Sort
//   Aggregate   DISTINCT
//   Project     the results, and the other sort keys
//   Window      one for each PARTITION BY and ORDER BY after OVER
//   Generate    for each generator
//   Filter      HAVING
//   Aggregate   GROUP BY

#include <absl/strings/match.h>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/plans/equivalence.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/aggregation.h"
#include "graft/analyzer/resolution/columns.h"
#include "graft/analyzer/resolution/generators.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/resolution/windows.h"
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
    if (select_.having) add_having();
    for (const Expr& key : select_.order) add_sort_key(Ref<SortOrderKind>(key));
    return build();
  }

 private:
  NameScope scope(Clause clause, const Names* results, Aggregation* aggregation) const {
    return {clause, *input_->names, output_ids(input_->plan), results, aggregation};
  }

  // Each copy of a subquery gets other ids, which would hide that a result repeats a key.
  Expr with_known_subqueries(const Expr& value) {
    if (!has_subquery(value) || !std::ranges::any_of(select_.grouping, has_subquery)) return value;
    const auto known = [&](const Plan& plan) {
      const auto same = [&](const Plan& other) { return same_result(plan, other); };
      const auto found = std::ranges::find_if(subqueries_, same);
      return found == subqueries_.end() ? subqueries_.emplace_back(plan) : *found;
    };
    return value.transform(GRAFT_CASES {
      GRAFT_CASE((part), part = ScalarSubquery(_) | Exists(_) | InSubquery(_, _)) {
        return part.template map_children<Plan>(known);
      };
    });
  }

  void add_result(const Expr& column) {
    const NameScope here = scope(Clause::select, &aliases_, &aggregation_);
    if (column.is(Star)) {
      const EnterScope entered(here, context_);
      for (const NamedColumn& one : expand_star(Ref<StarKind>(column), context_)) {
        results_.add({one.name, one.value});
      }
      return;
    }
    if (const auto generated = generation_.add(column, here, context_)) {
      for (const AttributeRef& one : *generated) {
        results_.add({one->name, one});
        if (!column.is(UnresolvedFunction)) aliases_.add({one->name, one});
      }
      return;
    }
    const auto* alias = column.as(UnresolvedAlias);
    const Expr& written = alias ? alias->child : column;
    NamedColumn result{.value = with_known_subqueries(resolve(written, here, context_))};
    const EnterScope entered(here, context_);
    result.name = result_name(column);
    // A field is named after itself: `SELECT s.x, x + 1`.
    if (alias || (column.is(UnresolvedColumn) && !result.value.is(Attribute))) {
      result.value = reusable(result.value);
      aliases_.add(result);
    }
    if (has_subquery(written)) with_subquery_[written] = results_.columns().size();
    results_.add(std::move(result));
  }

  // `GROUP BY ALL` and `ORDER BY ALL`, unless a column has that name.
  bool means_all(const Expr& key, size_t keys) const {
    const auto* column = key.as(UnresolvedColumn);
    return keys == 1 && column && column->name.size() == 1 &&
           absl::EqualsIgnoreCase(column->name[0], "all") && !input_->names->find(column->name) &&
           !results_.find(column->name);
  }

  // The result that a key is: by its position, as a bare name, or by repeating its subquery.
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
    if (const auto same = with_subquery_.find(key); groups && same != with_subquery_.end()) {
      return results[same->second].value;
    }
    const auto* column = key.as(UnresolvedColumn);
    if (!column || column->name.size() > 1) return {};
    if (groups && !input_->names->candidates({}, column->name[0]).empty()) return {};
    const auto found = results_.candidates({}, column->name[0]);
    // Of several results with one name, GROUP BY takes the first.
    return found.size() == 1 || (groups && !found.empty()) ? found[0]->value : Expr();
  }

  Expr grouping_key(const Expr& key) {
    if (resolved(key)) return key;
    Expr value = result_for(key, Clause::group_by);
    if (!value)
      value = with_known_subqueries(
          resolve(key, scope(Clause::group_by, &aliases_, nullptr), context_));
    if (generation_.is_read_by(value)) {
      throw Error(
          "UNRESOLVED_COLUMN.WITH_SUGGESTION",
          fmt::format("GROUP BY cannot use {}, which is generated from the groups.", quoted(value)),
          key.origin());
    }
    if (!aggregation_.is_read_by(value)) return value;
    throw Error(key.is(Ordinal) ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE",
                fmt::format("GROUP BY cannot use {}, which aggregates.", quoted(value)),
                key.origin());
  }

  Exprs keys_for_all() const {
    Exprs keys;
    ColumnSet read;
    Exprs values = generation_.arguments();
    for (const NamedColumn& result : results_.columns()) values.push_back(result.value);
    for (const Expr& value : values) {
      read |= references(value);
      if (aggregation_.is_read_by(value) || generation_.is_read_by(value) || has_window(value))
        continue;
      keys.push_back(value);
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
    generation_.lift([&](const Expr& argument) { return aggregation_.lift(argument); });
    unlifted_ = std::exchange(results_, Names());
    for (const NamedColumn& result : unlifted_.columns()) {
      const bool stays = result.value.is(Literal) && !has_grouping_sets(clause);
      results_.add({result.name, stays ? result.value : aggregation_.lift(result.value)});
    }
  }

  void add_having() {
    const NameScope here = scope(Clause::having, &results_, &aggregation_);
    having_ =
        lift_reference(resolve(bind_to_input(select_.having, Clause::having), here, context_));
    // Unlike WHERE, HAVING casts.
    if (can_cast(type_of(having_), TypeId::boolean)) having_ = cast_to(having_, TypeId::boolean);
  }

  // To Spark, HAVING and ORDER BY cannot see a column that is no key at all.
  Expr lift_reference(const Expr& value) const {
    try {
      return aggregation_.lift(value);
    } catch (const Error& error) {
      throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", error.what(), error.origin());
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
        return part.size() <= largest_key ? from_keys(part) : Expr();
      };
    });
  }

  bool hides_a_column() const {
    return std::ranges::any_of(unlifted_.columns(), [&](const NamedColumn& result) {
      const auto columns = input_->names->candidates({}, result.name);
      return !columns.empty() && columns[0]->value != result.value;
    });
  }

  // Absent unless it can be computed from the keys.
  Expr from_keys(const Expr& part) {
    if (has_subquery(part)) return {};
    try {
      return aggregation_.lift(resolve(part, scope(Clause::group_by, nullptr, nullptr), context_));
    } catch (const Error&) {
      return {};
    }
  }

  // What means nothing among the results may still do so in the input, as where two have the name.
  Expr sort_value(const Expr& key) {
    Aggregation* aggregation = aggregates_ ? &aggregation_ : nullptr;
    const Expr bound = bind_to_input(key, Clause::order_by);
    const auto value_in = [&](const Names* results) {
      const Expr value = resolve(bound, scope(Clause::order_by, results, aggregation), context_);
      return aggregates_ ? lift_reference(value) : value;
    };
    try {
      return value_in(&results_);
    } catch (const Error& error) {
      if (has_subquery(key)) throw;
      try {
        return value_in(nullptr);
      } catch (const Error&) {
        if (error.error_class() != "AMBIGUOUS_REFERENCE") throw error;
        throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION", error.what(), error.origin());
      }
    }
  }

  // Whether HAVING reads an aggregate or a key that is not among the results.
  bool having_adds_columns() const {
    if (!having_ || has_subquery(having_) || has_grouping_sets(select_.grouping)) return false;
    absl::flat_hash_set<Expr> results;
    for (const NamedColumn& result : results_.columns()) results.insert(result.value);
    const ColumnSet computed = aggregation_.ids() | aggregation_.key_ids();
    return !walk(having_, [&](const Tree& part) {
      if (results.contains(Expr(part))) return Next::skip_children;
      const auto* column = part.as(Attribute);
      return column && computed.contains(column->id) ? Next::stop : Next::descend;
    });
  }

  // After such a HAVING, Spark's ORDER BY no longer sees the input, even inside an aggregate.
  void require_results_or_keys(const Expr& key) const {
    for (const auto& column : collect(key, UnresolvedColumn)) {
      if (!results_.candidates({}, column->name[0]).empty()) continue;
      const auto found = input_->names->find(column->name);
      if (!found || std::ranges::count(aggregation_.keys(), found->column->value) > 0) continue;
      throw Error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                  fmt::format("ORDER BY cannot see {} after a HAVING that uses what is not "
                              "selected. Select the sort key, and order by its alias.",
                              quoted(column->name)),
                  column.origin());
    }
  }

  void add_sort_key(const Ref<SortOrderKind>& key) {
    if (means_all(key->child, select_.order.size())) {
      for (const NamedColumn& result : results_.columns())
        sort_keys_.push_back({key, result.value});
      return;
    }
    const Expr result = result_for(key->child, Clause::order_by);
    if (!result && having_adds_columns()) require_results_or_keys(key->child);
    sort_keys_.push_back({key, result ? result : sort_value(key->child)});
  }

  [[gnu::noinline]] Plan build() {
    Plan plan = aggregates_ ? aggregation_.build(input_->plan, context_) : input_->plan;
    std::vector<NamedColumn> columns = results_.columns();
    std::vector<Expr*> evaluated;
    for (NamedColumn& column : columns) evaluated.push_back(&column.value);
    for (SortKey& key : sort_keys_) evaluated.push_back(&key.value);
    if (having_) evaluated.push_back(&having_);
    // HAVING comes first if it can, since it may be what keeps a generator from failing.
    if (having_ && deterministic(having_) && !generation_.is_read_by(having_)) {
      plan = checked(Filter(std::exchange(having_, {}), std::move(plan)), context_);
      evaluated.pop_back();
    }
    plan = draw_once(evaluated, generation_.build(plan, evaluated));
    if (having_) plan = checked(Filter(having_, std::move(plan)), context_);

    if (!sort_keys_.empty()) return sorted(std::move(columns), plan);
    NamedPlan result = results_of(std::move(columns), plan);
    return select_.distinct ? Named(result->names, distinct_rows(result->plan)) : result;
  }

  NamedPlan results_of(std::vector<NamedColumn> columns, const Plan& input) const {
    std::vector<Expr*> values;
    values.reserve(columns.size());
    for (NamedColumn& column : columns) values.push_back(&column.value);
    const Plan plan = compute_windows(values, input);
    return project(std::move(columns), plan, context_);
  }

  Plan sorted(std::vector<NamedColumn> columns, const Plan& input) {
    const size_t width = columns.size();
    absl::flat_hash_map<Expr, size_t> positions;
    for (size_t i = 0; i < width; ++i) positions.try_emplace(columns[i].value, i);
    for (const SortKey& key : sort_keys_) {
      if (key.value.is(Literal)) continue;
      if (select_.distinct || !positions.try_emplace(key.value, columns.size()).second) continue;
      columns.push_back({to_string(key.value, Detail::brief), key.value});
    }
    const NamedPlan projected = results_of(std::move(columns), input);
    Plan plan = select_.distinct ? distinct_rows(projected->plan) : projected->plan;

    Exprs order;
    for (const SortKey& key : sort_keys_) {
      const Expr sort =
          key.written.with(SortOrder.child = over_columns(key.value, positions, plan));
      order.push_back(resolve_alone(sort, context_));
    }
    // After DISTINCT, a window that only ORDER BY has sees the distinct rows.
    for (Expr& key : order) plan = compute_windows(std::array{&key}, plan);
    const auto& results = projected->names->columns();
    const Plan sort = Sort(std::move(order), plan);
    if (output_of(plan).size() == width) return Named(projected->names, sort);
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
  // Positions in `results_`, as written. Resolving a subquery again would give it other ids.
  absl::flat_hash_map<Expr, size_t> with_subquery_;
  bool aggregates_ = false;
  Aggregation aggregation_;
  Generation generation_;
  Plans subqueries_;
  Expr having_;
  std::vector<SortKey> sort_keys_;
};

}  // namespace

// ResolveSelects: a SELECT becomes projections, aggregates, windows and filters.
GRAFT_RULE_TO(ResolveSelects, Plan, .mandatory = true) {
  GRAFT_CASE((select, input), select = Select.where(Select.child = (input = Named.where()))) {
    // It is too large for the stack, of which each level of subqueries takes its share.
    return std::make_unique<SelectResolver>(*select, input, context)->resolve_all();
  };
}

}  // namespace graft::analyzer
