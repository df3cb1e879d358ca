// Variance and standard deviation, by Welford's method, which large means do not upset.

#include <cmath>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {

struct Moments {
  struct State {
    double count;
    double mean;
    double squares;  // of the distances from the mean
  };

  void update(State& state, double x) const {
    const double distance = x - state.mean;
    const double share = distance / ++state.count;
    state.mean += share;
    state.squares += distance * (distance - share);
  }

  void merge(State& into, const State& from) const {
    if (into.count == 0 || from.count == 0) {
      if (into.count == 0) into = from;
      return;
    }
    const double count = into.count + from.count;
    const double distance = from.mean - into.mean;
    const double share = distance / count;
    into = {count, into.mean + share * from.count,
            into.squares + from.squares + distance * share * into.count * from.count};
  }
};

template <bool OfSample, bool Root>
struct Spread : Moments {
  Status finish(double& out, const State& state) const {
    const double freedom = state.count - (OfSample ? 1 : 0);
    if (freedom <= 0) return Status::null;
    out = Root ? std::sqrt(state.squares / freedom) : state.squares / freedom;
    return Status::ok;
  }
};

void define_moments(Module& module) {
  constexpr TypeId real = TypeId::float64;
  define_aggregate<Spread<true, false>>(module, {"var_samp", "variance"}, {real}, real);
  define_aggregate<Spread<false, false>>(module, {"var_pop"}, {real}, real);
  define_aggregate<Spread<true, true>>(module, {"stddev_samp", "stddev", "std"}, {real}, real);
  define_aggregate<Spread<false, true>>(module, {"stddev_pop"}, {real}, real);
}

}  // namespace graft::functions
