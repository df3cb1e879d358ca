#include "graft/planner/cost/sampler.h"

#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/source.h"

namespace graft::planner {
namespace {

// In nodes. Running more would cost more than a better plan is likely to save.
constexpr uint32_t largest_conjunct = 256;

std::optional<Sampler::Outcome> run_on_sample(const Expr& conjunct, const ScanNode& scan,
                                              Context& context) {
  const auto* evaluator = context.find<const Evaluator>();
  if (!evaluator || can_fail(conjunct) || !deterministic(conjunct)) return std::nullopt;
  if (conjunct.size() > largest_conjunct) return std::nullopt;

  const ColumnSet read = references(conjunct);
  Attributes columns;
  Batch batch;
  for (size_t i = 0; i < scan.output.size(); ++i) {
    if (!read.contains(scan.output[i]->id)) continue;
    const Column sample = scan.relation->sample(scan.ordinals[i]);
    if (!sample) return std::nullopt;
    batch.size = std::min(sample->size, batch_capacity);
    batch.columns.push_back(sample->size == batch.size ? sample : slice(sample, 0, batch.size));
    batch.columns.back() = narrowed(batch.columns.back(), scan.output[i]->type);
    columns.push_back(scan.output[i]);
  }
  if (batch.size == 0) return std::nullopt;

  const auto kept = evaluator->select(bind_columns(conjunct, columns), batch, context);
  if (!kept) return std::nullopt;
  Sampler::Outcome outcome{.rows = batch.size};
  for (const uint32_t row : *kept) outcome.kept[row] = true;
  return outcome;
}

}  // namespace

const Sampler::Outcome* Sampler::run(const Expr& conjunct, const ScanNode& scan, Context& context) {
  const auto [entry, added] = outcomes_.try_emplace(conjunct);
  std::optional<Outcome>& outcome = entry->second;
  if (added) outcome = run_on_sample(conjunct, scan, context);
  return outcome ? &*outcome : nullptr;
}

}  // namespace graft::planner
