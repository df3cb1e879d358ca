#pragma once

// What ANALYZE TABLE has found out about a relation. It is kept apart from the relation, and only
// the planner's estimates read it, so no answer changes when it goes stale.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "graft/algebra/interfaces/source.h"

namespace graft {

struct AnalyzedColumn {
  ColumnStatistics figures{};
  // In bytes, of the values that are not NULL.
  uint64_t average_length = 0;
  uint64_t max_length = 0;
  Column sample{};  // as Relation::sample() gives; may be null
};

struct TableStatistics {
  std::optional<uint64_t> bytes{};
  std::optional<uint64_t> rows{};
  std::vector<std::optional<AnalyzedColumn>> columns{};  // by position; or none at all

  const AnalyzedColumn* column(size_t position) const {
    return position < columns.size() && columns[position] ? &*columns[position] : nullptr;
  }
};

// A session registers one under `name`.
class StatisticsCatalog : public Extension {
 public:
  static constexpr auto category = "statistics";
  static constexpr auto name = "analyzed";

  // Null where the relation's own figures are all there is, or are as good.
  virtual std::shared_ptr<const TableStatistics> for_planning(
      const std::shared_ptr<const Relation>& relation) const = 0;
};

}  // namespace graft
