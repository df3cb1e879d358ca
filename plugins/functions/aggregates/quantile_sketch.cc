// approx_percentile, on the summary of Greenwald and Khanna, "Space-Efficient Online Computation
// of Quantile Summaries" (2001). Until there are half as many values as the accuracy, it is exact.

#include <algorithm>
#include <cmath>
#include <vector>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/constants.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/aggregates/points.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/predicates/order.h"

namespace graft::functions {
namespace {

// Its least possible rank is the sum of the weights up to it, and its greatest is `slack` more.
struct Sample {
  double point;
  int64_t weight = 1;
  int64_t slack = 0;
};
using Summary = std::vector<Sample>;

// Between two samples of one summary, a sample of the other may have any rank that they allow.
Summary combined(const Summary& a, const Summary& b) {
  Summary both;
  both.reserve(a.size() + b.size());
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool from_a = j == b.size() || (i < a.size() && !sql_less(b[j].point, a[i].point));
    Sample sample = from_a ? a[i++] : b[j++];
    if (const size_t next = from_a ? j : i; next < (from_a ? b : a).size()) {
      const Sample& above = (from_a ? b : a)[next];
      sample.slack += above.weight + above.slack - 1;
    }
    both.push_back(sample);
  }
  return both;
}

int64_t count_of(const Summary& summary) {
  int64_t count = 0;
  for (const Sample& sample : summary) count += sample.weight;
  return count;
}

class QuantileSketch final : public Accumulator {
 public:
  explicit QuantileSketch(const Binding& binding)
      : result_(binding.result),
        fractions_(fractions_argument(arguments_of(binding), 1)),
        accuracy_(accuracy_of(arguments_of(binding))) {}

  static int64_t accuracy_of(const Arguments& arguments) {
    return arguments.size() == 3 ? integer_argument(arguments, 2, 1, INT32_MAX) : 10'000;
  }

  size_t state_size() const override { return sizeof(State); }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const std::vector<double> points = points_of(arguments[0]);
    for (size_t row = 0; row < states.size(); ++row) {
      if (!arguments[0]->is_null(row)) add(state_at(states[row]), points[row], arena);
    }
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    const std::vector<std::byte*> groups(rows, state);
    update(arguments, {groups}, arena);
  }

  void merge(States into, States from, Arena& arena) const override {
    for (size_t i = 0; i < into.size(); ++i) {
      State& state = state_at(into[i]);
      const State& other = state_at(from[i]);
      if (other.samples.is_set()) {
        keep(state, combined(state.samples.items<Sample>(), other.samples.items<Sample>()), arena);
      }
      for (const double point : other.recent.items<double>()) add(state, point, arena);
    }
  }

  Column finish(States states) const override {
    ColumnBuilder out(result_);
    std::vector<double> answers;
    for (size_t i = 0; i < states.size(); ++i) {
      const Summary summary = summary_of(state_at(states[i]));
      answers.clear();
      for (const double fraction : fractions_) {
        if (!summary.empty()) answers.push_back(quantile(summary, fraction));
      }
      append_points(out, answers);
    }
    return out.finish();
  }

  void save(const std::byte* state, std::string& out) const override {
    const Summary summary = summary_of(*reinterpret_cast<const State*>(state));
    out.append(bytes_of(std::span(summary)));
  }
  void load(std::string_view saved, std::byte* state, Arena& arena) const override {
    if (!saved.empty()) state_at(state).samples.assign(saved, arena);
  }

 private:
  struct State {
    StateBytes samples;
    StateBytes recent;  // values that are not in the summary yet
  };
  static State& state_at(std::byte* state) { return *reinterpret_cast<State*>(state); }

  void add(State& state, double point, Arena& arena) const {
    constexpr size_t least_batch = 8192 * sizeof(double);
    state.recent.push(point, arena);
    if (state.recent.view().size() < std::max(least_batch, state.samples.view().size())) return;
    keep(state, summary_of(state), arena);
    state.recent.assign({}, arena);
  }

  static Summary summary_of(const State& state) {
    std::vector<double> points = state.recent.items<double>();
    const auto nans = std::ranges::partition(points, [](double x) { return x == x; });
    std::sort(points.begin(), nans.begin());
    Summary exact;
    exact.reserve(points.size());
    for (const double point : points) exact.push_back({point});
    return combined(state.samples.items<Sample>(), exact);
  }

  // Folds samples into their successors for as long as ranks stay within the error.
  void keep(State& state, Summary summary, Arena& arena) const {
    const int64_t limit = 2 * count_of(summary) / accuracy_;
    size_t kept = summary.size() - 1;
    for (size_t i = kept; i-- > 0;) {
      Sample& above = summary[kept];
      if (i > 0 && summary[i].weight + above.weight + above.slack < limit) {
        above.weight += summary[i].weight;
      } else {
        summary[--kept] = summary[i];
      }
    }
    state.samples.assign(bytes_of(std::span(summary).subspan(kept)), arena);
  }

  // The sample whose rank can be least far from the wanted one.
  static double quantile(const Summary& summary, double fraction) {
    const auto wanted =
        static_cast<int64_t>(std::ceil(fraction * static_cast<double>(count_of(summary))));
    double best = 0;
    int64_t least_error = INT64_MAX;
    int64_t rank = 0;
    for (const Sample& sample : summary) {
      rank += sample.weight;
      const int64_t error = std::max(wanted - rank, rank + sample.slack - wanted);
      if (error < least_error) std::tie(best, least_error) = std::pair(sample.point, error);
    }
    return best;
  }

  DataType result_;
  std::vector<double> fractions_;
  int64_t accuracy_;
};

Signature resolve_sketch(const Arguments& arguments) {
  arguments.expect_count(2, 3);
  std::vector<DataType> parameters = arguments.types();
  parameters[0] = point_type(arguments, 0);
  fractions_argument(arguments, 1);
  QuantileSketch::accuracy_of(arguments);
  const DataType result =
      parameters[1].is(TypeId::array) ? DataType::array(parameters[0]) : parameters[0];
  return {
      .parameters = std::move(parameters), .result = result, .gives_null = true, .can_fail = false};
}

}  // namespace

void define_quantile_sketch(Module& module) {
  define_aggregate(
      module, {"approx_percentile", "percentile_approx"}, resolve_sketch,
      [](const Binding& binding) { return std::make_shared<QuantileSketch>(binding); });
}

}  // namespace graft::functions
