#include "graft/algebra/interfaces/phases.h"
#include "graft/runtime/operators/hint.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/query.h"
#include "graft/runtime/window/rank_limit.h"

namespace graft {

Module runtime_module() {
  Module module("runtime");
  module.phase(phases::execution,
               {{"Operators",
                 Strategy::on_demand,
                 {RunScan(),        RunValues(),        RunFilter(),        RunProject(),
                  RunJoinFilter(),  RunHashJoin(),      RunHashAggregate(), RunSort(),
                  RunWindow(),      RunRankLimit(),     RunLimit(),         RunUnion(),
                  RunExpand(),      RunGenerate(),      RunTableSample(),   RunExtend(),
                  RunRepartition(), RunMapPartitions(), RunCommonTables(),  RunRollUp(),
                  RunGroupJoin(),   RunHint()}}});
  return module;
}

}  // namespace graft
