// Answers queries from stored results:
//   CREATE MATERIALIZED VIEW large AS SELECT region, amount FROM sales WHERE amount > 100;
//   SELECT sum(amount) FROM sales WHERE amount > 500;   -- reads `large`
//
// A change to a table gives it a new Relation, which no stored definition reads. So a view that is
// out of date stops matching, and nothing has to watch for changes. As with CACHE TABLE, a file
// that another program changes goes unnoticed.

#include <map>
#include <mutex>

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/implication.h"
#include "graft/algebra/interfaces/syntax.h"
#include "graft/algebra/plans/equivalence.h"
#include "graft/session/statements/statements.h"

using namespace graft;

namespace materialized {

// Queries are matched after this batch, and definitions go through it too.
constexpr auto first_batch = "Subqueries";

GRAFT_NODE(CreateMaterializedView, Statement, (std::string, name), (Plan, query));

struct View {
  RelationRef rows;
  Plan definition;
  absl::TimeZone zone;
};

// As an extension, it belongs to one session.
class Views : public Extension {
 public:
  static constexpr auto category = "materialized views";

  static std::shared_ptr<const Views> in(const Context& context) {
    return context.get<const Registry>().find<Views>("all");
  }

  void add(const View& view) const {
    const std::scoped_lock lock(mutex_);
    views_.insert_or_assign(view.rows.name, view);
  }

  // Those that have not been dropped or changed, and whose casts still mean the same.
  std::vector<View> usable(const Context& context) const {
    const std::scoped_lock lock(mutex_);
    std::vector<View> found;
    for (const auto& [name, view] : views_) {
      const auto entry = context.get<const Catalog>().find({name});
      if (entry && entry->relation == view.rows.relation &&
          view.zone == context.get<const Settings>().time_zone()) {
        found.push_back(view);
      }
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::string, View> views_;
};

Statement read_create(SqlCursor& in) {
  const std::string name = in.name();
  in.expect("AS");
  return CreateMaterializedView(name, in.query());
}

GRAFT_RULE_TO(RunCreateMaterializedView, Outcome, .mandatory = true) {
  GRAFT_CASE((name, parsed), CreateMaterializedView(name, parsed)) {
    const Job& job = context.get<Job>();
    TableStore& tables = job.session().tables;
    const auto lock = tables.lock_for_change();
    const TableKey key = tables.key_for({name}, Space::temporary);
    if (tables.find({name})) throw statements::already_exists({name}, key);

    QueryPlans query(job, parsed);
    statements::require_distinct_names(query.schema());
    const RelationRef rows{name, statements::materialize(query, query.schema())};
    const auto optimizer = context.get<const Registry>().require_phase(phases::optimization);
    const Plan definition(optimizer->run_batch(first_batch, query.analyzed(), context));
    tables.put(key, {{.relation = rows.relation}});
    // A scan promises no order.
    if (!contains(definition, Sort)) {
      Views::in(context)->add({rows, definition, job.settings().time_zone()});
    }
    return Result{};
  };
}

// The view's rows, with its column `i` standing for `wanted[i]`, where there is one.
Plan read_as(const View& view, const Exprs& wanted, Context& context) {
  const Plan scan = scan_of(view.rows, context);
  Exprs columns;
  ColumnSet given;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto* column = wanted[i].as(Attribute);
    if (!column || given.contains(column->id)) continue;
    given.insert(column->id);
    columns.push_back(Alias(output_of(scan)[i], column->name, column->id));
  }
  return Project(columns, scan);
}

// If the view is `SELECT ... FROM source WHERE ...` and holds every row that meets `condition`: the
// columns of `source` that it has.
Plan read_rows_for(const View& view, const Expr& condition, const Plan& source, Context& context) {
  const auto* project = view.definition.as(Project);
  const auto* filter = (project ? project->child : view.definition).as(Filter);
  if (!filter || !same_result(filter->child, source)) return {};

  Substitution in_query;
  for (size_t i = 0; i < output_of(source).size(); ++i) {
    in_query.emplace(output_of(filter->child)[i]->id, output_of(source)[i]);
  }
  if (!implies(condition, substitute(filter->condition, in_query))) return {};

  Exprs stored = project ? project->columns : to_exprs(output_of(view.definition));
  for (Expr& column : stored) column = substitute(without_alias(column), in_query);
  return read_as(view, stored, context);
}

// The rows of `source` that meet `condition`, from a view that has them and the `needed` columns.
Plan filter_some_view(const Expr& condition, const Plan& source, const ColumnSet& needed,
                      Context& context) {
  for (const View& view : Views::in(context)->usable(context)) {
    const Plan rows = read_rows_for(view, condition, source, context);
    if (rows && output_ids(rows).includes(needed | references(condition))) {
      return Filter(condition, rows);
    }
  }
  return {};
}

// ReadMaterializedViews: a part of a query that is a view, or that filters some of a view's rows.
GRAFT_RULE(ReadMaterializedViews, .order = Order::top_down) {
  GRAFT_CASE((plan), plan = any<Plan>()) {
    if (output_ids(plan).size() != output_of(plan).size()) return {};
    for (const View& view : Views::in(context)->usable(context)) {
      if (!same_result(plan, view.definition)) continue;
      return read_as(view, to_exprs(output_of(plan)), context);
    }
    return {};
  };
  GRAFT_CASE((reader, condition, source), reader = Project(_, Filter(condition, source)) |
                                                   Aggregate(_, _, Filter(condition, source))) {
    const Plan rows = filter_some_view(condition, source, reader.facts().needs, context);
    return rows ? reader.map_children([&](const Plan&) { return Plan(rows); }) : Plan();
  };
  GRAFT_CASE((condition, source), Filter(condition, source)) {
    const Plan rows = filter_some_view(condition, source, output_ids(source), context);
    return rows ? Project(to_exprs(output_of(source)), rows) : Plan();
  };
}

}  // namespace materialized

GRAFT_PLUGIN(module) {
  using namespace materialized;
  module.provide("all", std::make_shared<Views>());
  claim_keyword(module, "CREATE MATERIALIZED VIEW", {.statement = read_create});
  module.rule(RunCreateMaterializedView(), inside("Statements"));
  module.rule(ReadMaterializedViews(), after(first_batch));
}
