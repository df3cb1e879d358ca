// Exact percentiles: percentile, percentile_cont, percentile_disc and median.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/constants.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/aggregates/points.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/predicates/order.h"

namespace graft::functions {
namespace {

struct Question {
  std::vector<double> fractions;
  size_t value = 0;  // which argument it is
  bool weighted = false;
  bool discrete = false;
  bool ascending = true;
};

// A state holds the values as doubles; with weights, pairs of a value and how often it came.
class Percentile final : public ListAccumulator {
 public:
  Percentile(DataType result, Question question)
      : ListAccumulator(result), question_(std::move(question)) {}

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const ColumnData& values = *arguments[question_.value];
    const std::vector<double> points = points_of(arguments[question_.value]);
    const auto weights = question_.weighted ? points_of(arguments[2]) : std::vector<double>();
    for (size_t row = 0; row < states.size(); ++row) {
      if (values.is_null(row)) continue;
      if (!question_.weighted) {
        bytes_at(states[row]).push(points[row], arena);
      } else if (!arguments[2]->is_null(row) && weights[row] != 0) {
        bytes_at(states[row]).push(Weighted{points[row], weights[row]}, arena);
      }
    }
  }

  Column finish(States states) const override {
    ColumnBuilder out(result());
    std::vector<double> answers;
    for (size_t i = 0; i < states.size(); ++i) {
      answers.clear();
      if (const StateBytes& state = bytes_at(states[i]); state.is_set()) {
        question_.weighted ? answer_weighted(state, answers) : answer_plain(state, answers);
      }
      append_points(out, answers);
    }
    return out.finish();
  }

 private:
  struct Weighted {
    double point;
    double weight;
  };

  void answer_plain(const StateBytes& state, std::vector<double>& answers) const {
    std::vector<double> points = state.items<double>();
    // NaNs go last, so that the rest can be compared cheaply.
    const auto numbers_end =
        std::partition(points.begin(), points.end(), [](double x) { return x == x; });
    auto placed = points.end();
    answer(static_cast<double>(points.size()), answers, [&](double rank) {
      const auto wanted = points.begin() + static_cast<ptrdiff_t>(rank);
      if (wanted >= numbers_end) return *wanted;
      if (placed >= numbers_end) {
        std::nth_element(points.begin(), wanted, numbers_end);
      } else if (wanted == placed + 1) {
        std::iter_swap(wanted, std::min_element(wanted, numbers_end));
      } else if (wanted > placed) {
        std::nth_element(placed + 1, wanted, numbers_end);
      } else if (wanted < placed) {
        std::nth_element(points.begin(), wanted, placed);
      }
      return *(placed = wanted);
    });
  }

  void answer_weighted(const StateBytes& state, std::vector<double>& answers) const {
    std::vector<Weighted> points = state.items<Weighted>();
    std::ranges::sort(points, [](auto a, auto b) { return sql_less(a.point, b.point); });
    double total = 0;
    for (Weighted& point : points) {
      if (point.weight < 0) {
        throw Error("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION",
                    fmt::format("A value cannot come {} times.", point.weight));
      }
      point.weight = total += point.weight;
    }
    answer(total, answers, [&](double rank) {
      return std::ranges::upper_bound(points.begin(), points.end() - 1, rank, {}, &Weighted::weight)
          ->point;
    });
  }

  // `ascending_at` takes a rank from 0.
  void answer(double count, std::vector<double>& answers, auto ascending_at) const {
    const auto at = [&](double rank) {
      return ascending_at(question_.ascending ? rank : count - 1 - rank);
    };
    for (const double fraction : question_.fractions) {
      if (question_.discrete) {
        answers.push_back(at(std::max(std::ceil(fraction * count) - 1, 0.0)));
        continue;
      }
      const double position = fraction * (count - 1);
      const double lower = std::floor(position);
      const double upper = std::ceil(position);
      const double below = at(lower);
      const double above = at(upper);
      answers.push_back(below == above || lower == upper
                            ? below
                            : (upper - position) * below + (position - lower) * above);
    }
  }

  Question question_;
};

// `fractions` is where they are among the arguments, if they are.
Signature signature_of(const Arguments& arguments, size_t value, std::optional<size_t> fractions) {
  std::vector<DataType> parameters = arguments.types();
  if (!parameters[value].is_interval()) parameters[value] = arguments.as(value, TypeId::float64);
  DataType result = parameters[value].id();
  if (fractions) {
    fractions_argument(arguments, *fractions);
    if (parameters[*fractions].is(TypeId::array)) result = DataType::array(result);
  }
  return {
      .parameters = std::move(parameters), .result = result, .gives_null = true, .can_fail = false};
}

Signature resolve_percentile(const Arguments& arguments) {
  arguments.expect_count(2, 3);
  Signature signature = signature_of(arguments, 0, 1);
  if (arguments.size() == 3) {
    const DataType weight = arguments.type(2);
    if (weight.is_numeric() && !weight.is_integral()) arguments.reject(2, "an integer");
    signature.parameters[2] = arguments.as(2, TypeId::bigint);
    signature.can_fail = true;
  }
  return signature;
}

// The fraction, then the key of WITHIN GROUP, whether it ascends, and where NULLs go.
void define_ordered(Module& module, Names names, bool discrete) {
  const auto resolve = [](const Arguments& arguments) {
    arguments.expect_count(4);
    arguments.constant(2, TypeId::boolean);
    return signature_of(arguments, 1, 0);
  };
  define_aggregate(module, names, resolve, [discrete](const Binding& binding) {
    return std::make_shared<Percentile>(
        binding.result, Question{.fractions = fractions_argument(arguments_of(binding), 0),
                                 .value = 1,
                                 .discrete = discrete,
                                 .ascending = constant_value(binding.arguments[2])->boolean()});
  });
}

}  // namespace

void define_percentiles(Module& module) {
  define_aggregate(module, {"percentile"}, resolve_percentile, [](const Binding& binding) {
    return std::make_shared<Percentile>(
        binding.result, Question{.fractions = fractions_argument(arguments_of(binding), 1),
                                 .weighted = binding.arguments.size() == 3});
  });
  define_aggregate(
      module, {"median"},
      [](const Arguments& arguments) {
        arguments.expect_count(1);
        return signature_of(arguments, 0, std::nullopt);
      },
      [](const Binding& binding) {
        return std::make_shared<Percentile>(binding.result, Question{.fractions = {0.5}});
      });
  define_ordered(module, {"percentile_cont"}, false);
  define_ordered(module, {"percentile_disc"}, true);
}

}  // namespace graft::functions
