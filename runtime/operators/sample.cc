#include "graft/algebra/plans/sample.h"

#include <cmath>
#include <random>

#include "graft/algebra/interfaces/per_partition.h"
#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/per_worker.h"

namespace graft {
namespace {

// Draws the gaps between kept rows, so that a small sample takes few draws.
struct Sampler {
  uint64_t morsel = UINT64_MAX;
  std::mt19937_64 random;
  double gap = 0;
  RowBuffer kept;

  void start(uint64_t seed, double fraction) {
    random.seed(seed);
    gap = next_gap(std::log1p(-fraction));
  }

  double next_gap(double log_of_miss) {
    const double uniform = (static_cast<double>(random() >> 12) + 0.5) * 0x1p-52;
    return std::floor(std::log(uniform) / log_of_miss);
  }

  Selection choose(Selection rows, double fraction) {
    const double log_of_miss = std::log1p(-fraction);
    const auto size = static_cast<double>(rows.size);
    size_t count = 0;
    while (gap < size) {
      kept.rows[count++] = rows[static_cast<size_t>(gap)];
      gap += 1 + next_gap(log_of_miss);
    }
    gap -= size;
    return {kept.rows, count};
  }
};

}  // namespace

// RunTableSample: keeps each row with a given probability.
GRAFT_RULE_TO(RunTableSample, Operator, .mandatory = true) {
  GRAFT_CASE((fraction, given, child), TableSampleExec(fraction, given, child)) {
    auto& execution = context.get<Execution>();
    const uint64_t seed = given ? *given : std::random_device()();
    return [fraction, seed, &execution, input = execution.prepare(child)](Sink sink) {
      if (fraction <= 0) return;
      PerWorker<Sampler> samplers(execution);
      PartitionNumbers partitions;
      input([&](Task& task, const Batch& batch, Selection rows) {
        Sampler& sampler = samplers.of(task);
        if (std::exchange(sampler.morsel, task.morsel()) != task.morsel()) {
          sampler.start(seed_of_partition(seed, partitions.of(task)), fraction);
        }
        const Selection kept = sampler.choose(rows, fraction);
        if (kept.size != 0) sink(task, batch, kept);
      });
    };
  };
}

}  // namespace graft
