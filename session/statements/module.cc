#include "graft/session/statements/statements.h"

namespace graft {

Module session_module() {
  using namespace statements;
  Module module("session");
  module.phase(
      phases::statements,
      {{"Statements",
        Strategy::on_demand,
        {RunQuery(), RunExplain(), RunSet(), RunCreate(), RunDrop(), RunCache(), RunInsert()}}});
  module.rule(RunNotNullCheck(), inside("Operators"));
  return module;
}

}  // namespace graft
