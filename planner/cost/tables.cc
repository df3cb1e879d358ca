#include "graft/planner/cost/tables.h"

#include <utility>

#include "graft/rules/registry.h"

namespace graft::planner {

TableFigures::TableFigures(std::shared_ptr<const Relation> relation, const Context& context)
    : relation_(std::move(relation)) {
  const auto& registry = context.get<const Registry>();
  const auto catalog = registry.find<StatisticsCatalog>(StatisticsCatalog::name);
  if (catalog) analyzed_ = catalog->for_planning(relation_);
}

std::optional<double> TableFigures::rows() const {
  if (analyzed_ && analyzed_->rows) return static_cast<double>(*analyzed_->rows);
  return relation_->estimated_rows();
}

ColumnStatistics TableFigures::statistics(uint32_t column) const {
  const AnalyzedColumn* found = analyzed_ ? analyzed_->column(column) : nullptr;
  return found ? found->figures : relation_->statistics(column);
}

Column TableFigures::sample(uint32_t column) const {
  // The two samples are of different rows, so they are never mixed.
  if (!analyzed_ || analyzed_->columns.empty()) return relation_->sample(column);
  const AnalyzedColumn* found = analyzed_->column(column);
  return found ? found->sample : nullptr;
}

const Distribution* SampledColumn::distribution() const {
  if (!distribution_) {
    const Column sample = figures_.sample(ordinal_);
    const bool is_of_use = sample && sample->size > 0 && !sample->type.is_nested();
    distribution_ = is_of_use ? Distribution::of(sample, whole_.domain) : nullptr;
  }
  return distribution_->get();
}

}  // namespace graft::planner
