#pragma once

// What is known of the tables that a query reads.

#include <memory>
#include <optional>

#include "graft/algebra/interfaces/strategy.h"
#include "graft/algebra/interfaces/table_statistics.h"
#include "graft/planner/cost/distribution.h"

namespace graft::planner {

// The figures of ANALYZE TABLE where it has any, and else the relation's own.
class TableFigures {
 public:
  TableFigures(std::shared_ptr<const Relation> relation, const Context& context);

  std::optional<double> rows() const;
  ColumnStatistics statistics(uint32_t column) const;
  Column sample(uint32_t column) const;

 private:
  std::shared_ptr<const Relation> relation_;
  std::shared_ptr<const TableStatistics> analyzed_;
};

// A column of one scan. Its sample is fetched only once an estimate asks for it.
class SampledColumn {
 public:
  SampledColumn(const TableFigures& figures, uint32_t ordinal, const ColumnEstimate& whole)
      : figures_(figures), ordinal_(ordinal), whole_(whole) {}

  // Before any filter or join.
  const ColumnEstimate& whole() const { return whole_; }
  // Null if there is no sample.
  const Distribution* distribution() const;

 private:
  const TableFigures& figures_;
  uint32_t ordinal_;
  ColumnEstimate whole_;
  mutable std::optional<std::shared_ptr<const Distribution>> distribution_;
};

// The scan that a column's sample is of, or 0.
inline ColumnId table_of(const ColumnEstimate& column) {
  return column.source ? column.source->whole().table : 0;
}
inline const Distribution* distribution_of(const ColumnEstimate& column) {
  return column.source ? column.source->distribution() : nullptr;
}

}  // namespace graft::planner
