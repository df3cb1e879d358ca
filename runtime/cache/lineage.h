#pragma once

// How a cache gets its rows again.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/query.h"

namespace graft {
class Registry;
}

namespace graft::cache {

// What a plan needs in order to run outside a job: on any thread, and with the settings it had.
struct Surroundings {
  const Registry* registry;
  Settings settings;
  std::shared_ptr<MemoryBudget> memory;
  size_t memory_limit;

  std::unique_ptr<Context> new_context() const;
};

// The versions that a plan's sources had when this was made. It does not keep them alive.
class SourceVersions {
 public:
  // Absent if a source has no version.
  static std::optional<SourceVersions> of(const Physical& plan, const Surroundings& surroundings);
  bool are_current(const Surroundings& surroundings) const;

 private:
  std::vector<std::pair<std::weak_ptr<const Relation>, uint64_t>> versions_;
};

// A plan that makes its rows of each partition of one scan alone, run a partition at a time.
class PartitionRuns {
 public:
  // Opens the scan.
  PartitionRuns(Physical plan, const Surroundings& surroundings);

  size_t partitions() const { return source_->partitions(); }
  // Gives `use` a query for the rows of one partition, which runs on this thread. Threads share it.
  void with_query(size_t partition, absl::FunctionRef<void(QueryRun&)> use) const;

 private:
  Physical plan_;
  const Surroundings& surroundings_;
  std::unique_ptr<Context> context_;
  std::unique_ptr<Scanner> source_;
};

}  // namespace graft::cache
