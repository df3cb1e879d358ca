// Covariance, correlation and the line of least squares. The first argument is y, the second x.

#include <cmath>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {

enum class Statistic : uint8_t {
  covar_pop,
  covar_samp,
  corr,
  slope,
  intercept,
  r2,
  sxx,
  sxy,
  syy,
};

struct CoMoments {
  static constexpr bool plain = true;

  // The sums are of products of the distances from the means.
  struct State {
    double count;
    double mean_x;
    double mean_y;
    double xx;
    double xy;
    double yy;
  };

  void update(State& state, double y, double x) const {
    const double dx = x - state.mean_x;
    const double dy = y - state.mean_y;
    state.mean_x += dx / ++state.count;
    state.mean_y += dy / state.count;
    state.xx += dx * (x - state.mean_x);
    state.xy += dx * (y - state.mean_y);
    state.yy += dy * (y - state.mean_y);
  }

  void merge(State& into, const State& from) const {
    if (into.count == 0 || from.count == 0) {
      if (into.count == 0) into = from;
      return;
    }
    const double count = into.count + from.count;
    const double dx = from.mean_x - into.mean_x;
    const double dy = from.mean_y - into.mean_y;
    const double share = from.count / count;
    const double weight = into.count * share;
    into = {count,
            into.mean_x + dx * share,
            into.mean_y + dy * share,
            into.xx + from.xx + dx * dx * weight,
            into.xy + from.xy + dx * dy * weight,
            into.yy + from.yy + dy * dy * weight};
  }

  Status finish(double& out, const State& state) const {
    const auto give = [&](double value, bool defined = true) {
      out = value;
      return state.count > 0 && defined ? Status::ok : Status::null;
    };
    const double slope = state.xy / state.xx;
    const double correlation = state.xy / std::sqrt(state.xx * state.yy);
    switch (wanted) {
      case Statistic::covar_pop:
        return give(state.xy / state.count);
      case Statistic::covar_samp:
        return give(state.xy / (state.count - 1), state.count > 1);
      case Statistic::corr:
        if (state.count > 1 && state.xx * state.yy == 0) return Status::failed;
        return give(correlation, state.count > 1);
      case Statistic::slope:
        return give(slope, state.xx != 0);
      case Statistic::intercept:
        return give(state.mean_y - slope * state.mean_x, state.xx != 0);
      case Statistic::r2:
        return give(state.yy == 0 ? 1 : correlation * correlation, state.xx != 0);
      case Statistic::sxx:
        return give(state.xx);
      case Statistic::sxy:
        return give(state.xy);
      default:
        return give(state.yy);
    }
  }
  static Error error(const Failure& /*failure*/) {
    return {"DIVIDE_BY_ZERO", "`corr` is not defined where one of its arguments does not vary."};
  }

  Statistic wanted;
};

void define_regression(Module& module) {
  constexpr TypeId real = TypeId::float64;
  const auto define = [&](std::string_view name, Statistic wanted) {
    define_aggregate(
        module, {name},
        fixed_signature({.parameters = {real, real},
                         .result = real,
                         .gives_null = true,
                         .can_fail = wanted == Statistic::corr}),
        [=](const Binding& binding) { return make_accumulator(binding, CoMoments{wanted}); });
  };
  define("covar_pop", Statistic::covar_pop);
  define("covar_samp", Statistic::covar_samp);
  define("corr", Statistic::corr);
  define("regr_slope", Statistic::slope);
  define("regr_intercept", Statistic::intercept);
  define("regr_r2", Statistic::r2);
  define("regr_sxx", Statistic::sxx);
  define("regr_sxy", Statistic::sxy);
  define("regr_syy", Statistic::syy);
}

}  // namespace graft::functions
