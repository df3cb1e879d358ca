#include "graft/session/cache/caching.h"
#include "graft/session/statements/statements.h"
#include "graft/session/statistics/analyze.h"
#include "graft/session/statistics/analyzed_tables.h"

namespace graft {

Module session_module() {
  using namespace statements;
  Module module("session");
  module.phase(phases::statements,
               {{"Statements",
                 Strategy::on_demand,
                 {RunQuery(), RunExplain(), RunSet(), RunCreate(), RunAlter(), RunDrop(),
                  RunCache(), RunInsert(), RunRefresh(), RunDatabase(), RunShow(), RunDescribe(),
                  RunVariable(), RunAnalyze()}}});
  module.rule(RunColumnCheck(), inside("Operators"));
  cache::add_listing(module);
  module.provide(StatisticsCatalog::name, std::make_shared<AnalyzedTables>());
  return module;
}

}  // namespace graft
