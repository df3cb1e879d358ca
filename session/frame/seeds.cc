#include "graft/session/frame/seeds.h"

#include <random>

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/seeds.h"
#include "graft/algebra/plans/sample.h"

namespace graft::frames {
namespace {

int64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<int64_t>()(device);
}

}  // namespace

Plan with_seeds(const Plan& plan) {
  if (deterministic(plan)) return plan;
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((call), call = Call.where(),
                   when(!deterministic(call) && seed_position(*call) == call->arguments.size())) {
          Exprs arguments = call->arguments;
          arguments.push_back(Literal(fresh_seed()));
          return Call(call->function, std::move(arguments));
        };
        GRAFT_CASE((fraction, seed, child), TableSample(fraction, seed, child), when(!seed)) {
          return TableSample(fraction, std::optional(fresh_seed()), child);
        };
      },
      Scope::enter_nested);
}

}  // namespace graft::frames
