#pragma once

// The rules of the execution phase. Each gives the Operator for one kind of physical node.

#include "graft/rules/rule.h"

namespace graft {

Rule RunScan();
Rule RunValues();
Rule RunFilter();
Rule RunProject();
Rule RunExtend();
Rule RunRepartition();
Rule RunMapPartitions();
Rule RunUnion();
Rule RunExpand();
Rule RunGenerate();
Rule RunTableSample();
Rule RunCommonTables();
Rule RunLimit();
Rule RunSort();
Rule RunWindow();
Rule RunHashAggregate();
Rule RunRollUp();
Rule RunGroupJoin();
Rule RunHashJoin();
Rule RunJoinFilter();

}  // namespace graft
