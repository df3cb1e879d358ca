#include "graft/plugins/jdbc/sql_plans.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "graft/plugins/jdbc/relations.h"
#include "graft/plugins/jdbc/sql_expressions.h"

namespace graft::jdbc {
namespace {

// SQLite joins 64 tables at most.
constexpr int max_plan_nodes = 120;
constexpr size_t max_expressions_at_their_limit = 3;

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// One SELECT, which takes in operators for as long as the order of its clauses allows.
struct Select {
  Terms columns{};
  std::string from{};
  std::vector<std::string> where{};
  std::vector<std::string> checks{};
  std::optional<std::vector<std::string>> groups{};
  std::vector<std::string> order{};
  std::string limit{};
  bool is_join = false;
  bool computes = false;

  explicit operator bool() const { return !from.empty(); }

  std::string text(const std::vector<std::string>& items) const {
    std::vector<std::string> conditions = where;
    append(conditions, checks);
    return fmt::format("SELECT {} FROM {}", items.empty() ? "1" : absl::StrJoin(items, ", "),
                       from) +
           filled(" WHERE {0}", connected(conditions, "AND")) +
           filled(" GROUP BY {0}", groups ? absl::StrJoin(*groups, ", ") : "") +
           filled(" ORDER BY {0}", absl::StrJoin(order, ", ")) + filled(" {0}", limit);
  }
};

Term column_term(const Table& table, uint32_t ordinal, std::string_view prefix = "") {
  return {fmt::format("{}{}", prefix, quoted_name(table.schema[ordinal].name, *table.dialect)),
          table.forms[ordinal], table.retyped[ordinal]};
}

// The table with the columns that these filters read, by ordinal.
Select filtered_columns(const Table& table, const Exprs& filters) {
  Select select{.from = table.from};
  for (const auto& column : collect(Tuple(filters), InputColumn)) {
    select.columns.emplace(column->index, column_term(table, column->index));
  }
  return select;
}

class Statement {
 public:
  explicit Statement(const Table& first) : first_(first), bindings_(*first.dialect) {
    context_.provide(*this);
  }

  // False where the database cannot do all of it.
  Select select(const Plan& plan);

  Select scan(const Ref<ScanKind>& scan) {
    const Table* table = table_of(*scan->relation.relation);
    if (!table || table->database != first_.database) return {};
    allowed_.push_back(&table->pushdown);
    const std::string alias = new_alias();
    Select select{.from = filled(is_subquery(table->from) ? "(SELECT * FROM {0}) {1}" : "{0} {1}",
                                 table->from, alias)};
    for (size_t i = 0; i < scan->output.size(); ++i) {
      select.columns[scan->output[i]->id] = column_term(*table, scan->ordinals[i], alias + ".");
    }
    return select;
  }

  Select filter(const Expr& condition, const Plan& child) {
    Select input = select(child);
    // A subquery would lose its order.
    if (!input.order.empty() || !allows(&Pushdown::filters)) return {};
    input = open(std::move(input), child);
    return input && add_conditions(condition, input, input.where) ? input : Select();
  }

  Select project(const Exprs& named, const Plan& child) {
    Select input = select(child);
    // Without its aggregates, a SELECT would no longer give one row.
    const auto is_column = [](const Expr& expr) { return without_alias(expr).is(Attribute); };
    const bool computes = !std::ranges::all_of(named, is_column);
    if (input.groups && input.groups->empty() && (computes || named.empty())) {
      input = nested(std::move(input), child);
    }
    if (!input) return {};
    Translator in = translator(input);
    Terms columns;
    for (const Expr& expr : named) {
      if (!(columns[to_attribute(expr)->id] = in.value(expr))) return {};
    }
    input.columns = std::move(columns);
    input.computes |= computes;
    return input;
  }

  Select aggregate(const Exprs& keys, const Exprs& aggregates, const Plan& child) {
    Select input = open(select(child), child);
    if (!input || !allows(&Pushdown::aggregates) || keys.size() + aggregates.size() == 0) return {};
    Translator in = translator(input);
    Terms columns;
    input.groups.emplace();
    for (const Expr& key : keys) {
      Term term = in.value(key);
      term.sql = in.as(&Forms::equality, term);
      term.forms.check.clear();
      // A group of zeros may come back as -0.0; and a database cannot see that two parameters, in
      // SELECT and in GROUP BY, are the same.
      if (!term || type_of(key).is_floating() || Bindings::occur_in(term.sql)) return {};
      input.groups->push_back(term.sql);
      columns[to_attribute(key)->id] = std::move(term);
    }
    for (const Expr& expr : aggregates) {
      if (!contains(expr, AggregateCall)) return {};
      if (!(columns[to_attribute(expr)->id] = in.value(expr))) return {};
    }
    input.columns = std::move(columns);
    input.order.clear();
    return input;
  }

  Select sort(const Exprs& keys, const Plan& child) {
    Select input = select(child);
    if (!input.limit.empty()) input = nested(std::move(input), child);
    if (!input) return {};
    Translator in = translator(input);
    input.order.clear();
    for (const Expr& expr : keys) {
      const auto* key = expr.as(SortOrder);
      const std::string value = in.as(&Forms::order, key->child);
      if (value.empty() || Bindings::occur_in(value)) return {};
      std::string item = value + (key->ascending ? "" : " DESC");
      // Where it is not needed, it would keep an index from being used.
      if (nullable(key->child) && in.dialect().has_null_order) {
        item += key->nulls_first ? " NULLS FIRST" : " NULLS LAST";
      } else if (nullable(key->child)) {
        item = fmt::format("CASE WHEN {} IS NULL THEN {} ELSE 1 END, {}", value,
                           key->nulls_first ? 0 : 2, item);
      }
      input.order.push_back(std::move(item));
    }
    return input;
  }

  Select limit(std::optional<uint64_t> count, uint64_t offset, const Plan& child) {
    Select input = select(child);
    if (!input.limit.empty() || !allows(&Pushdown::limits)) return {};
    if (offset > 0 && !allows(&Pushdown::offsets)) return {};
    const auto number = [](uint64_t n) { return std::to_string(std::min<uint64_t>(n, INT64_MAX)); };
    input.limit =
        filled(bindings_.dialect.limit, number(count.value_or(INT64_MAX)), number(offset));
    return input.limit.empty() ? Select() : input;
  }

  Select join(JoinType type, const Plan& left_plan, const Plan& right_plan, const Expr& condition) {
    Select left = open(select(left_plan), left_plan);
    Select right = left ? open(select(right_plan), right_plan) : Select();
    if (!right || !allows(&Pushdown::joins)) return {};
    // What the right side computes must be NULL where it has no match.
    if (right.is_join || (right.computes && type == JoinType::left)) {
      right = nested(std::move(right), right_plan);
    }
    left.columns.insert(right.columns.begin(), right.columns.end());
    left.computes |= right.computes;
    left.order.clear();

    if (type == JoinType::semi || type == JoinType::anti) {
      Select both{.columns = left.columns, .from = right.from, .checks = right.checks};
      if (!add_conditions(condition, both, both.where)) return {};
      append(both.where, right.where);
      left.where.push_back(
          filled(type == JoinType::semi ? "EXISTS ({0})" : "NOT EXISTS ({0})", both.text({})));
      return left;
    }
    std::vector<std::string> on;
    append(left.checks, right.checks);
    if (!add_conditions(condition, left, on)) return {};
    append(on, right.where);
    left.from += fmt::format(" {}JOIN {} ON {}", type == JoinType::left ? "LEFT " : "", right.from,
                             connected(on, "AND"));
    left.is_join = true;
    return left;
  }

  std::optional<Reading> finish(const Select& select, const Attributes& output) const {
    Reading reading{.schema = to_schema(output)};
    std::vector<std::string> items;
    for (const AttributeRef& column : output) {
      const Term& term = select.columns.at(column->id);
      items.push_back(filled(term.forms.read, term.sql));
      reading.retyped.push_back(term.retyped);
    }
    const Query& query = reading.queries.emplace_back(bindings_.finish(select.text(items)));
    const size_t most = bindings_.dialect.max_parameters * max_expressions_at_their_limit;
    return query.parameters.size() <= most ? std::optional(reading) : std::nullopt;
  }

 private:
  std::string new_alias() { return fmt::format("t{}", ++aliases_); }
  Translator translator(Select& select) { return {bindings_, select.columns, select.checks}; }

  bool allows(bool Pushdown::* what) const {
    return std::ranges::all_of(allowed_, [&](const Pushdown* table) { return table->*what; });
  }

  bool add_conditions(const Expr& condition, Select& scope, std::vector<std::string>& to) {
    Translator in = translator(scope);
    return std::ranges::none_of(conjuncts(condition), [&](const Expr& test) {
      return to.emplace_back(in.condition(test)).empty();
    });
  }

  // The same rows, from a subquery.
  Select nested(Select inner, const Plan& plan) {
    if (!inner) return {};
    const std::string alias = new_alias();
    Select outer;
    std::vector<std::string> items;
    for (const AttributeRef& column : output_of(plan)) {
      Term term = inner.columns.at(column->id);
      items.push_back(fmt::format("{} AS c{}", term.sql, items.size() + 1));
      term.sql = fmt::format("{}.c{}", alias, items.size());
      outer.columns[column->id] = std::move(term);
    }
    outer.from = fmt::format("({}) {}", inner.text(items), alias);
    return outer;
  }

  // Able to take more conditions, joins and groups.
  Select open(Select select, const Plan& plan) {
    return select.groups || !select.limit.empty() ? nested(std::move(select), plan) : select;
  }

  const Table& first_;
  Bindings bindings_;
  Context context_;
  std::vector<const Pushdown*> allowed_;
  int aliases_ = 0;
  int nodes_ = 0;
};

// Any other join may send far more rows than its tables have.
bool has_key(const Expr& condition, const Plan& left, const Plan& right) {
  return std::ranges::any_of(conjuncts(condition), [&](const Expr& test) {
    const ColumnSet read = references(test);
    return (test.is(EqualTo) || test.is(EqualNullSafe)) && read.intersects(output_ids(left)) &&
           read.intersects(output_ids(right));
  });
}

GRAFT_RULE_TO(TranslatePlans, Select) {
  GRAFT_CASE((scan), scan = Scan.where()) { return context.get<Statement>().scan(scan); };
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    return context.get<Statement>().filter(condition, child);
  };
  GRAFT_CASE((columns, child), Project(columns, child)) {
    return context.get<Statement>().project(columns, child);
  };
  GRAFT_CASE((keys, aggregates, child), Aggregate(keys, aggregates, child)) {
    return context.get<Statement>().aggregate(keys, aggregates, child);
  };
  GRAFT_CASE((keys, child), Sort(keys, child)) {
    return context.get<Statement>().sort(keys, child);
  };
  GRAFT_CASE((count, offset, child), Limit(count, offset, child)) {
    return context.get<Statement>().limit(count, offset, child);
  };
  GRAFT_CASE((left, right, on), Join(JoinType::right, left, right, on),
             when(has_key(on, left, right))) {
    return context.get<Statement>().join(JoinType::left, right, left, on);
  };
  GRAFT_CASE((type, left, right, on), Join(type, left, right, on),
             when(type != JoinType::right && type != JoinType::full && type != JoinType::single &&
                  has_key(on, left, right))) {
    return context.get<Statement>().join(type, left, right, on);
  };
}

Select Statement::select(const Plan& plan) {
  static const Rule rule = TranslatePlans();
  Select result;
  if (++nodes_ > max_plan_nodes) return result;
  rule.offer<Select>(plan, context_, [&](const Case& /*which*/, Select select) {
    result = std::move(select);
    return false;
  });
  return result;
}

}  // namespace

FilterSupport support_for(const Expr& filter, const Table& table) {
  if (!table.pushdown.filters) return FilterSupport::unsupported;
  Bindings bindings(*table.dialect);
  Select select = filtered_columns(table, {filter});
  Translator in(bindings, select.columns, select.checks);
  if (!in.condition(filter).empty()) return FilterSupport::exact;
  return in.loose_condition(filter).empty() ? FilterSupport::unsupported : FilterSupport::inexact;
}

Reading translate_scan(const Table& table, const Ordinals& columns, const Exprs& filters) {
  Reading reading;
  std::vector<std::string> items;
  for (const uint32_t ordinal : columns) {
    const Term term = column_term(table, ordinal);
    items.push_back(filled(term.forms.read, term.sql));
    reading.schema.push_back(table.schema[ordinal]);
    reading.retyped.push_back(term.retyped);
  }
  for (size_t i = 0; i < std::max<size_t>(table.ranges.size(), 1); ++i) {
    Exprs conditions = filters;
    if (!table.ranges.empty()) conditions.push_back(table.ranges[i]);
    Bindings bindings(*table.dialect);
    Select select = filtered_columns(table, conditions);
    Translator in(bindings, select.columns, select.checks);
    for (const Expr& condition : conditions) {
      if (!select.where.emplace_back(in.loose_condition(condition)).empty()) continue;
      throw internal_error("The database cannot test " + to_string(condition) + ".");
    }
    reading.queries.push_back(bindings.finish(select.text(items)));
  }
  return reading;
}

std::optional<Reading> translate_plan(const Plan& plan, const Table& first) {
  // Anything less is left to scan(), which reads in parallel.
  if (!contains(plan, Aggregate) && !contains(plan, Limit) && !contains(plan, Join)) return {};
  Statement statement(first);
  const Select select = statement.select(plan);
  // To sort all the rows saves no traffic, and Graft does it faster.
  if (!select || (!select.order.empty() && select.limit.empty())) return {};
  return statement.finish(select, output_of(plan));
}

}  // namespace graft::jdbc
