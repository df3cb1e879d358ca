#include "graft/session/cache/caching.h"
#include "graft/session/statements/statements.h"

namespace graft {

Module session_module() {
  using namespace statements;
  Module module("session");
  module.phase(phases::statements, {{"Statements",
                                     Strategy::on_demand,
                                     {RunQuery(), RunExplain(), RunSet(), RunCreate(), RunAlter(),
                                      RunDrop(), RunCache(), RunInsert(), RunRefresh(),
                                      RunDatabase(), RunShow(), RunDescribe(), RunVariable()}}});
  module.rule(RunColumnCheck(), inside("Operators"));
  cache::add_listing(module);
  return module;
}

}  // namespace graft
