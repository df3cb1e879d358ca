#include "graft/session/statistics/analyzed_tables.h"

#include <utility>

#include "graft/rules/registry.h"
#include "graft/runtime/cache/segmented_relation.h"

namespace graft {

const AnalyzedTables& AnalyzedTables::in(const Context& context) {
  return dynamic_cast<const AnalyzedTables&>(
      *context.get<const Registry>().find<StatisticsCatalog>(name));
}

AnalyzedTables::Statistics AnalyzedTables::for_planning(
    const std::shared_ptr<const Relation>& relation) const {
  Statistics found = find(relation);
  // Rows in memory have figures for every column, which are never stale.
  return found && !dynamic_cast<const cache::SegmentedRelation*>(relation.get()) ? found : nullptr;
}

AnalyzedTables::Statistics AnalyzedTables::find(
    const std::shared_ptr<const Relation>& relation) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tables_.find(relation);
  return found == tables_.end() ? nullptr : found->second;
}

void AnalyzedTables::put(const std::shared_ptr<const Relation>& relation,
                         TableStatistics statistics) const {
  const std::scoped_lock lock(mutex_);
  std::erase_if(tables_, [](const auto& entry) { return entry.first.expired(); });
  tables_[relation] = std::make_shared<const TableStatistics>(std::move(statistics));
}

}  // namespace graft
