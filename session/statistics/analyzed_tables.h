#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "graft/algebra/interfaces/table_statistics.h"

namespace graft {

// A session's results of ANALYZE TABLE. Each belongs to one Relation object, and so is lost when a
// write or REFRESH opens the table anew. Safe to use from several threads.
class AnalyzedTables final : public StatisticsCatalog {
 public:
  using Statistics = std::shared_ptr<const TableStatistics>;

  static const AnalyzedTables& in(const Context& context);

  Statistics for_planning(const std::shared_ptr<const Relation>& relation) const override;
  // Null if it has not been analyzed.
  Statistics find(const std::shared_ptr<const Relation>& relation) const;
  void put(const std::shared_ptr<const Relation>& relation, TableStatistics statistics) const;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::weak_ptr<const Relation>, Statistics, std::owner_less<>> tables_;
};

}  // namespace graft
