#include "graft/runtime/cache/lineage.h"

#include <algorithm>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/rules/registry.h"
#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/operators/scan_request.h"

namespace graft::cache {
namespace {

// Stands in for a relation whose scan is already open.
class OnePartition final : public Relation, public Scanner {
 public:
  OnePartition(const Schema& schema, const Scanner& source, size_t partition)
      : schema_(schema), source_(source), partition_(partition) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& /*request*/) const override {
    return std::make_unique<OnePartition>(schema_, source_, partition_);
  }
  size_t partitions() const override { return 1; }
  void read(size_t /*only*/, Emit emit) const override { source_.read(partition_, emit); }

 private:
  const Schema& schema_;
  const Scanner& source_;
  size_t partition_;
};

std::optional<uint64_t> version_of(const Relation& source, const Surroundings& surroundings) {
  try {
    return source.version(*surroundings.new_context());
  } catch (const Error&) {
    return std::nullopt;  // its files are gone, say
  }
}

}  // namespace

std::unique_ptr<Context> Surroundings::new_context() const {
  auto context = std::make_unique<Context>();
  context->provide<const Registry>(*registry);
  context->provide<const Settings>(settings);
  context->provide<const Evaluator>(constant_evaluator());
  return context;
}

std::optional<SourceVersions> SourceVersions::of(const Physical& plan,
                                                 const Surroundings& surroundings) {
  SourceVersions found;
  for (const auto& scan : collect(plan, ScanExec)) {
    const auto version = version_of(*scan->relation.relation, surroundings);
    if (!version) return std::nullopt;
    found.versions_.emplace_back(scan->relation.relation, *version);
  }
  return found;
}

bool SourceVersions::are_current(const Surroundings& surroundings) const {
  return std::ranges::all_of(versions_, [&](const auto& entry) {
    const auto source = entry.first.lock();
    return source && version_of(*source, surroundings) == entry.second;
  });
}

PartitionRuns::PartitionRuns(Physical plan, const Surroundings& surroundings)
    : plan_(std::move(plan)), surroundings_(surroundings), context_(surroundings.new_context()) {
  const auto scan = collect(plan_, ScanExec).at(0);
  source_ = scan->relation->scan(request_for(*scan, *context_));
}

void PartitionRuns::with_query(size_t partition, absl::FunctionRef<void(QueryRun&)> use) const {
  const Physical narrowed = plan_.transform(GRAFT_CASES {
    GRAFT_CASE((scan), scan = ScanExec.where()) {
      const auto part =
          std::make_shared<OnePartition>(scan->relation->schema(), *source_, partition);
      return scan.with(ScanExec.relation = RelationRef{scan->relation.name, part});
    };
  });
  const auto own_context = surroundings_.new_context();
  WorkerPool this_thread(1);
  QueryRun query(narrowed, *own_context, {this_thread, surroundings_.memory});
  use(query);
}

}  // namespace graft::cache
