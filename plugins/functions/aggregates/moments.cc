// Variance, standard deviation, skewness and kurtosis, by Welford's method, which large means do
// not upset.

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

// Merges by the formulas of Pébay, "Formulas for Robust, One-Pass Parallel Computation of
// Covariances and Arbitrary-Order Statistical Moments" (2008).
template <int Order>
struct Shape {
  struct State {
    double count;
    double mean;
    double m2;  // the sum of the distances from the mean, each to this power
    double m3;
    double m4;
  };

  void update(State& state, double x) const { merge(state, {1, x, 0, 0, 0}); }

  void merge(State& a, const State& b) const {
    if (a.count == 0 || b.count == 0) {
      if (a.count == 0) a = b;
      return;
    }
    const double n = a.count;
    const double m = b.count;
    const double share = (b.mean - a.mean) / (n + m);
    const double gain = (b.mean - a.mean) * share * n * m;
    a = {n + m, a.mean + share * m, a.m2 + b.m2 + gain,
         a.m3 + b.m3 + gain * share * (n - m) + 3 * share * (n * b.m2 - m * a.m2),
         a.m4 + b.m4 + gain * share * share * (n * n - n * m + m * m) +
             6 * share * share * (n * n * b.m2 + m * m * a.m2) + 4 * share * (n * b.m3 - m * a.m3)};
  }

  Status finish(double& out, const State& state) const {
    if (state.m2 == 0) return Status::null;
    const double squared = state.m2 * state.m2;
    out = Order == 3 ? std::sqrt(state.count) * state.m3 / std::sqrt(squared * state.m2)
                     : state.count * state.m4 / squared - 3;
    return Status::ok;
  }
};

void define_moments(Module& module) {
  constexpr TypeId real = TypeId::float64;
  define_aggregate<Spread<true, false>>(module, {"var_samp", "variance"}, {real}, real);
  define_aggregate<Spread<false, false>>(module, {"var_pop"}, {real}, real);
  define_aggregate<Spread<true, true>>(module, {"stddev_samp", "stddev", "std"}, {real}, real);
  define_aggregate<Spread<false, true>>(module, {"stddev_pop"}, {real}, real);
  define_aggregate<Shape<3>>(module, {"skewness"}, {real}, real);
  define_aggregate<Shape<4>>(module, {"kurtosis"}, {real}, real);
}

}  // namespace graft::functions
