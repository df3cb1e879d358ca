#pragma once

// Users' C++ code as an operator of a plan.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "graft/algebra/data/column.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan.h"
#include "graft/trees/context.h"
#include "graft/trees/error.h"

namespace graft {

// The work on one partition, on one thread.
struct PartitionRun {
  std::function<void(const Batch&)> push;
  std::function<void()> finish = [] {};
};

struct Procedure {
  // Takes a batch of at most batch_capacity rows, during push() or finish().
  using Emit = std::function<void(const Batch&)>;
  // Threads call it at once, for the partitions that have rows. Their numbers give their order.
  using Start = std::function<PartitionRun(uint64_t partition, Emit emit)>;

  std::string name;
  Start start;
  // All of the input is one partition, which is run even if it has no rows.
  bool takes_whole_input = false;
};
using ProcedurePtr = std::shared_ptr<const Procedure>;
inline const std::string& to_string(const Procedure& procedure) { return procedure.name; }

// The procedure gets all of the child's columns, and gives those that `output` defines.
GRAFT_NODE(MapPartitions, Plan, (ProcedurePtr, procedure), (Attributes, output), (Plan, child));
inline GRAFT_BEHAVIOUR(MapPartitions) {
  facts.output = node->output;
  facts.needs = output_ids(node->child);
  facts.deterministic = false;
}

GRAFT_NODE(MapPartitionsExec, Physical, (ProcedurePtr, procedure), (Attributes, output),
           (Physical, child));
inline GRAFT_BEHAVIOUR(MapPartitionsExec) { facts.output = node->output; }

inline Plan map_partitions(ProcedurePtr procedure, const Schema& output, Plan child,
                           Context& context) {
  Attributes columns;
  for (const Field& field : output) columns.push_back(new_attribute(field, context));
  return MapPartitions(std::move(procedure), std::move(columns), std::move(child));
}

// Runs users' code. What it throws becomes an Error that fails just this query.
template <class Code>
decltype(auto) as_user_code(std::string_view name, Code&& code) {
  const auto failed = [&](std::string_view cause) {
    return Error("FAILED_EXECUTE_UDF", "`" + std::string(name) + "` failed: " + std::string(cause));
  };
  try {
    return code();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw failed(error.what());
  } catch (...) {
    throw failed("it threw something that is no std::exception.");
  }
}

}  // namespace graft
