#include "graft/planner/cost/sampler.h"

#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/planner/cost/columns.h"

namespace graft::planner {
namespace {

// In nodes. Running more would cost more than a better plan is likely to save.
constexpr uint32_t largest_conjunct = 256;
constexpr double unknown_table_rows = 100'000;

std::optional<Sampler::Outcome> run_on_sample(const Expr& conjunct, const ScanNode& scan,
                                              Context& context) {
  const auto* evaluator = context.find<const Evaluator>();
  if (!evaluator || can_fail(conjunct) || !deterministic(conjunct)) return std::nullopt;
  if (conjunct.size() > largest_conjunct) return std::nullopt;

  const ColumnSet read = references(conjunct);
  const TableFigures table(scan.relation.relation, context);
  Attributes columns;
  Batch batch;
  for (size_t i = 0; i < scan.output.size(); ++i) {
    if (!read.contains(scan.output[i]->id)) continue;
    const Column sample = table.sample(scan.ordinals[i]);
    if (!sample || sample->size < batch.size) return std::nullopt;
    if (columns.empty()) batch.size = std::min(sample->size, batch_capacity);
    batch.columns.push_back(sample->size == batch.size ? sample : slice(sample, 0, batch.size));
    batch.columns.back() = narrowed(batch.columns.back(), scan.output[i]->type);
    columns.push_back(scan.output[i]);
  }
  if (batch.size == 0) return std::nullopt;

  const auto kept = evaluator->select(bind_columns(conjunct, columns), batch, context);
  if (!kept) return std::nullopt;
  Sampler::Outcome outcome{.rows = batch.size};
  for (const uint32_t row : *kept) outcome.kept[row] = true;
  if (!kept->empty()) outcome.stretch = {kept->front(), kept->back() + 1};
  return outcome;
}

}  // namespace

Estimate Sampler::estimate(const ScanNode& scan, const Context& context) {
  const TableFigures& table = tables_.emplace_back(scan.relation.relation, context);
  Estimate result{std::max(1.0, table.rows().value_or(unknown_table_rows))};
  result.columns.reserve(scan.output.size());
  for (size_t i = 0; i < scan.output.size(); ++i) {
    const uint32_t ordinal = scan.ordinals[i];
    ColumnEstimate column = estimate_stored(table.statistics(ordinal), scan.output[i], result.rows);
    column.table = scan.output[0]->id;
    column.source = &columns_.emplace_back(table, ordinal, column);
    result.columns.emplace(scan.output[i]->id, column);
  }
  return result;
}

const Sampler::Outcome* Sampler::run(const Expr& conjunct, const ScanNode& scan, Context& context) {
  const auto [entry, added] = outcomes_.try_emplace(conjunct);
  std::optional<Outcome>& outcome = entry->second;
  if (added) outcome = run_on_sample(conjunct, scan, context);
  return outcome ? &*outcome : nullptr;
}

}  // namespace graft::planner
