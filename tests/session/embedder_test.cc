// Someone with an executor of their own uses the parser, the analyzer and the optimizer, with no
// Session.

#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/loader.h"
#include "graft/rules/registry.h"
#include "graft/runtime/interpreter/interpreter.h"
#include "graft/tests/session/testing.h"

namespace graft {
namespace {

struct OneTable : Catalog {
  std::optional<CatalogEntry> find(const TableName& name) const override {
    if (name != TableName{"mine", "numbers"}) return std::nullopt;
    return CatalogEntry{.relation = numbers};
  }

  std::shared_ptr<Sevens> numbers = std::make_shared<Sevens>(1);
};

TEST(Embedder, OptimizesOverItsOwnCatalog) {
  Registry registry;
  registry.discover(installed_modules());
  const Settings settings;
  const OneTable catalog;
  Context context;
  context.provide<const Registry>(registry);
  context.provide<const Settings>(settings);
  context.provide<const Catalog>(catalog);
  context.provide<const Evaluator>(constant_evaluator());

  const Plan analyzed = analyze_sql("SELECT n FROM mine.numbers WHERE n > 1 + 2", context);
  const Tree optimized = registry.require_phase(phases::optimization)->run(analyzed, context);

  EXPECT_TRUE(contains(analyzed, Add));
  EXPECT_EQ(collect(optimized, GreaterThan).at(0)->right, Literal(3));
  EXPECT_EQ(collect(optimized, Scan).at(0)->relation.relation, catalog.numbers);
  EXPECT_EQ(catalog.numbers->scans, 0);
}

}  // namespace
}  // namespace graft
