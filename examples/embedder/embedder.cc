// Graft's parser and optimizer in front of another engine, with no Session, Arrow or LLVM:
//   embedder "SELECT name FROM planets WHERE moons > 1 ORDER BY moons DESC"
// The engine here keeps its tables as rows, and runs the optimized logical plan a row at a time.

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/loader.h"
#include "graft/rules/registry.h"
#include "graft/runtime/interpreter/interpreter.h"

using namespace graft;

namespace {

using Row = std::vector<Value>;
using Rows = std::vector<Row>;

// The optimizer asks a relation for its schema, and never reads it.
struct Table : Relation {
  Table(Schema columns, Rows rows) : columns(std::move(columns)), rows(std::move(rows)) {}
  const Schema& schema() const override { return columns; }
  std::unique_ptr<Scanner> scan(const ScanRequest& /*request*/) const override {
    throw internal_error("Only the embedder's executor reads its tables.");
  }

  Schema columns;
  Rows rows;
};

struct SolarSystem : Catalog {
  std::optional<CatalogEntry> find(const TableName& name) const override {
    if (name.size() != 1) return std::nullopt;
    if (absl::EqualsIgnoreCase(name[0], "planets")) return CatalogEntry{.relation = planets};
    if (absl::EqualsIgnoreCase(name[0], "rovers")) return CatalogEntry{.relation = rovers};
    return std::nullopt;
  }
  std::vector<std::string> names() const override { return {"planets", "rovers"}; }

  std::shared_ptr<const Table> planets =
      std::make_shared<Table>(Schema{{"name", TypeId::string}, {"moons", TypeId::integer}},
                              Rows{{"Mercury", 0}, {"Venus", 0}, {"Earth", 1}, {"Mars", 2}});
  std::shared_ptr<const Table> rovers =
      std::make_shared<Table>(Schema{{"name", TypeId::string}, {"planet", TypeId::string}},
                              Rows{{"Spirit", "Mars"}, {"Curiosity", "Mars"}});
};

// It borrows Graft's constant folding for the arithmetic.
Value evaluate(const Expr& expr, const Attributes& columns, const Row& row, Context& context) {
  Substitution values;
  for (size_t i = 0; i < row.size(); ++i) values.emplace(columns[i]->id, Literal(row[i]));
  return context.get<const Evaluator>().evaluate(substitute(without_alias(expr), values), context);
}

Rows run(const Plan& plan, Context& context);

Rows select(Rows rows, const Expr& condition, const Attributes& columns, Context& context) {
  for (const Expr& conjunct : conjuncts(condition)) {
    std::erase_if(rows, [&](const Row& row) {
      return evaluate(conjunct, columns, row, context) != Value(true);
    });
  }
  return rows;
}

Rows sorted(Rows rows, const SortOrderNode& key, const Attributes& columns, Context& context) {
  std::ranges::stable_sort(
      rows,
      [&](const Value& a, const Value& b) {
        if (a.is_null() != b.is_null()) return a.is_null() == key.nulls_first;
        return key.ascending ? compare(a, b) < 0 : compare(a, b) > 0;
      },
      [&](const Row& row) { return evaluate(key.child, columns, row, context); });
  return rows;
}

GRAFT_RULE_TO(Execute, std::optional<Rows>) {
  GRAFT_CASE((table, ordinals), Scan(table, ordinals, _)) {
    Rows rows;
    for (const Row& stored : dynamic_cast<const Table&>(*table.relation).rows) {
      Row& row = rows.emplace_back();
      for (const uint32_t ordinal : ordinals) row.push_back(stored[ordinal]);
    }
    return rows;
  };
  GRAFT_CASE((tuples), Values(_, tuples)) {
    Rows rows;
    for (const Expr& tuple : tuples) {
      Row& row = rows.emplace_back();
      for (const Expr& value : tuple.children()) row.push_back(evaluate(value, {}, {}, context));
    }
    return rows;
  };
  GRAFT_CASE((condition, child), Filter(condition, child)) {
    return select(run(child, context), condition, output_of(child), context);
  };
  GRAFT_CASE((columns, child), Project(columns, child)) {
    Rows rows;
    for (const Row& input : run(child, context)) {
      Row& row = rows.emplace_back();
      for (const Expr& column : columns) {
        row.push_back(evaluate(column, output_of(child), input, context));
      }
    }
    return rows;
  };
  GRAFT_CASE((join, left, right, condition), join = Join(JoinType::inner, left, right, condition)) {
    Rows pairs;
    const Rows right_rows = run(right, context);
    for (const Row& a : run(left, context)) {
      for (const Row& b : right_rows) {
        Row& pair = pairs.emplace_back(a);
        pair.insert(pair.end(), b.begin(), b.end());
      }
    }
    return select(std::move(pairs), condition, output_of(join), context);
  };
  GRAFT_CASE((order, child), Sort(order, child)) {
    Rows rows = run(child, context);
    for (size_t i = order.size(); i-- > 0;) {
      rows = sorted(std::move(rows), *order[i].as(SortOrder), output_of(child), context);
    }
    return rows;
  };
  GRAFT_CASE((count, child), Limit(count, uint64_t{0}, child)) {
    Rows rows = run(child, context);
    if (count && *count < rows.size()) rows.resize(*count);
    return rows;
  };
}

Rows run(const Plan& plan, Context& context) {
  const auto engine = context.get<const Registry>().require_phase("engine");
  auto rows = engine->first<std::optional<Rows>>(plan, context);
  if (rows) return *std::move(rows);
  throw Error("UNSUPPORTED_FEATURE",
              fmt::format("This engine cannot run this {}.", plan.kind().name));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: embedder QUERY");

  // Modules load when they are first needed, so the planner and the code generator never do.
  Registry registry;
  registry.discover(installed_modules());
  Module engine("embedder");
  engine.phase("engine", {{"Execution", Strategy::on_demand, {Execute()}}});
  registry.add(std::move(engine));

  const Settings settings;
  const SolarSystem catalog;
  Context context;
  context.provide<const Registry>(registry);
  context.provide<const Settings>(settings);
  context.provide<const Catalog>(catalog);
  context.provide<const Evaluator>(constant_evaluator());

  const Plan analyzed = analyze_sql(argv[1], context);
  const Plan optimized(registry.require_phase(phases::optimization)->run(analyzed, context));
  for (const Row& row : run(optimized, context)) {
    std::vector<std::string> cells;
    for (const Value& value : row) cells.push_back(to_string(value));
    fmt::println("{}", fmt::join(cells, ", "));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
