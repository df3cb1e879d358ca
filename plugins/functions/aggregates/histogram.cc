// histogram_numeric, after Ben-Haim and Tom-Tov, "A Streaming Parallel Decision Tree Algorithm"
// (2010): each value makes a bin, and where there are too many, the closest two become one.

#include <algorithm>
#include <vector>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/constants.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/aggregates/points.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/predicates/order.h"

namespace graft::functions {
namespace {

struct Bin {
  double center;
  double height;
};

// Java's java.util.Random, with which Spark chooses among pairs that are equally close.
class TieBreaker {
 public:
  double next() {
    const uint64_t high = bits(26);
    return static_cast<double>((high << 27) + bits(27)) * 0x1p-53;
  }

 private:
  static constexpr uint64_t multiplier = 0x5DEECE66D;
  static constexpr uint64_t seed = 31183 ^ multiplier;

  uint64_t bits(int count) {
    const uint64_t state = ((from_seed_ ^ seed) * multiplier + 11) & ((uint64_t{1} << 48) - 1);
    from_seed_ = state ^ seed;
    return state >> (48 - count);
  }

  uint64_t from_seed_;  // so that zeros are the start
};

class Histogram final : public PackedAccumulator {
 public:
  explicit Histogram(const Binding& binding)
      : PackedAccumulator(binding.result), bins_(bins_of(arguments_of(binding))) {}

  static size_t bins_of(const Arguments& arguments) {
    return integer_argument(arguments, 1, 2, INT32_MAX);
  }

  size_t state_size() const override { return sizeof(State); }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const std::vector<double> points = points_of(arguments[0]);
    for (size_t row = 0; row < states.size(); ++row) {
      if (arguments[0]->is_null(row)) continue;
      add(state_at(states[row]), {points[row], 1}, arena);
      trim(state_at(states[row]));
    }
  }

  void merge(States into, States from, Arena& arena) const override {
    for (size_t i = 0; i < into.size(); ++i) {
      for (const Bin& bin : bytes_at(from[i]).in_place<Bin>()) add(state_at(into[i]), bin, arena);
      trim(state_at(into[i]));
    }
  }

  Column finish(States states) const override {
    ColumnBuilder out(result());
    for (size_t i = 0; i < states.size(); ++i) {
      const auto bins = bytes_at(states[i]).in_place<Bin>();
      for (const Bin& bin : bins) {
        append_point(out.child(0).child(0), bin.center);
        out.child(0).child(1).append_slot(&bin.height);
        out.child(0).close_row();
      }
      bins.empty() ? out.append_null() : out.close_row();
    }
    return out.finish();
  }

 private:
  struct State {
    StateBytes bins;  // ascending
    TieBreaker ties;
  };
  static State& state_at(std::byte* state) { return *reinterpret_cast<State*>(state); }

  static void add(State& state, Bin bin, Arena& arena) {
    auto bins = state.bins.in_place<Bin>();
    const auto place = std::ranges::lower_bound(bins, bin.center, sql_less<double>, &Bin::center);
    if (place != bins.end() && sql_equal(place->center, bin.center)) {
      place->height += bin.height;
      return;
    }
    const ptrdiff_t index = place - bins.begin();
    state.bins.push(bin, arena);
    bins = state.bins.in_place<Bin>();
    std::rotate(bins.begin() + index, bins.end() - 1, bins.end());
  }

  void trim(State& state) const {
    auto bins = state.bins.in_place<Bin>();
    for (; bins.size() > bins_; bins = bins.first(bins.size() - 1)) {
      const auto gap = [&](size_t i) { return bins[i + 1].center - bins[i].center; };
      size_t closest = 0;
      double ties = 1;
      for (size_t i = 1; i + 1 < bins.size(); ++i) {
        if (gap(i) < gap(closest)) {
          closest = i;
          ties = 1;
        } else if (gap(i) == gap(closest) && state.ties.next() <= 1 / ++ties) {
          closest = i;
        }
      }
      const Bin a = bins[closest];
      const Bin b = bins[closest + 1];
      const double height = a.height + b.height;
      const double center = a.center * (a.height / height) + b.center / height * b.height;
      std::shift_left(bins.begin() + static_cast<ptrdiff_t>(closest), bins.end(), 1);
      bins[closest] = {center, height};
    }
    state.bins.truncate(bins.size_bytes());
  }

  size_t bins_;
};

Signature resolve_histogram(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType type = point_type(arguments, 0);
  Histogram::bins_of(arguments);
  return {.parameters = {type, arguments.type(1)},
          .result = DataType::array(DataType::structure({{"x", type}, {"y", TypeId::float64}})),
          .gives_null = true,
          .can_fail = false};
}

}  // namespace

void define_histogram(Module& module) {
  define_aggregate(module, {"histogram_numeric"}, resolve_histogram,
                   [](const Binding& binding) { return std::make_shared<Histogram>(binding); });
}

}  // namespace graft::functions
