// approx_count_distinct, by HyperLogLog (Flajolet et al., 2007) with the estimator of Ertl, "New
// cardinality estimation algorithms for HyperLogLog sketches" (2017), which needs no tables.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "graft/algebra/data/slots.h"
#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/constants.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

// A state is the hashes so far, ascending, which makes small counts exact. Once they would take as
// much room as the registers, it is those.
class DistinctSketch final : public PackedAccumulator {
 public:
  explicit DistinctSketch(const Binding& binding)
      : PackedAccumulator(binding.result),
        index_bits_(index_bits_of(arguments_of(binding))),
        registers_(size_t{1} << index_bits_) {}

  static int index_bits_of(const Arguments& arguments) {
    const double error = arguments.size() == 2 ? number_argument(arguments, 1, 0.0003, 0.39) : 0.05;
    return std::max(11, static_cast<int>(std::ceil(2 * std::log2(1.106 / error))));
  }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const Column values = flatten(arguments[0]);
    const auto add_rows = [&](auto hash_of) {
      for (size_t row = 0; row < states.size(); ++row) {
        if (!values->is_null(row)) add(bytes_at(states[row]), hash_of(row), arena);
      }
    };
    const Storage storage = values->type.storage();
    if (storage <= Storage::i64) {
      return with_integer(values->type, [&]<class T>(T) {
        add_rows([&](size_t row) { return scramble(values->slots<T>()[row]); });
      });
    }
    if (storage == Storage::string) {
      return add_rows([&](size_t row) { return hash_key(values->slots<StringRef>()[row].view()); });
    }
    std::string key;
    add_rows([&](size_t row) { return hash_key(pack_key(*values, row, key)); });
  }

  void merge(States into, States from, Arena& arena) const override {
    for (size_t i = 0; i < into.size(); ++i) {
      StateBytes& state = bytes_at(into[i]);
      const StateBytes& other = bytes_at(from[i]);
      if (!has_registers(other)) {
        for (const uint64_t hash : other.in_place<uint64_t>()) add(state, hash, arena);
        continue;
      }
      if (!has_registers(state)) make_registers(state, arena);
      const auto ranks = state.in_place<uint8_t>();
      std::ranges::transform(ranks, other.in_place<uint8_t>(), ranks.begin(), std::ranges::max);
    }
  }

  Column finish(States states) const override {
    ColumnBuilder out(result());
    for (size_t i = 0; i < states.size(); ++i) {
      const StateBytes& state = bytes_at(states[i]);
      const int64_t count = has_registers(state) ? estimate(state.in_place<uint8_t>())
                                                 : std::ssize(state.in_place<uint64_t>());
      out.append_slot(&count);
    }
    return out.finish();
  }

 private:
  bool has_registers(const StateBytes& state) const { return state.view().size() == registers_; }

  void add(StateBytes& state, uint64_t hash, Arena& arena) const {
    if (has_registers(state)) return note(state, hash);
    auto hashes = state.in_place<uint64_t>();
    const auto place = std::ranges::lower_bound(hashes, hash);
    if (place != hashes.end() && *place == hash) return;
    const ptrdiff_t index = place - hashes.begin();
    state.push(hash, arena);
    hashes = state.in_place<uint64_t>();
    std::rotate(hashes.begin() + index, hashes.end() - 1, hashes.end());
    if (hashes.size_bytes() == registers_) make_registers(state, arena);
  }

  void make_registers(StateBytes& state, Arena& arena) const {
    const std::vector<uint64_t> hashes = state.items<uint64_t>();
    state.assign(std::string(registers_, 0), arena);
    for (const uint64_t hash : hashes) note(state, hash);
  }

  void note(StateBytes& state, uint64_t hash) const {
    uint8_t& rank = state.in_place<uint8_t>()[hash & (registers_ - 1)];
    rank = std::max(rank, static_cast<uint8_t>(std::countl_zero(hash | (registers_ - 1)) + 1));
  }

  // It leaves out the correction for full registers, which takes near 2^64 values to matter.
  static int64_t estimate(std::span<const uint8_t> ranks) {
    const auto size = static_cast<double>(ranks.size());
    double sum = 0;
    double empty = 0;
    for (const uint8_t rank : ranks) (rank == 0 ? empty : sum) += std::ldexp(1, -rank);
    double power = empty / size;
    double sigma = power;
    for (double weight = 1; power > 1e-30 && power < 1; weight *= 2)
      sigma += (power *= power) * weight;
    return std::llround(size * size / (2 * std::numbers::ln2) / (sum + size * sigma));
  }

  int index_bits_;
  size_t registers_;
};

Signature resolve_sketch(const Arguments& arguments) {
  arguments.expect_count(1, 2);
  DistinctSketch::index_bits_of(arguments);
  return {.parameters = arguments.types(),
          .result = TypeId::bigint,
          .never_null = true,
          .can_fail = false};
}

}  // namespace

void define_distinct_sketch(Module& module) {
  define_aggregate(module, {"approx_count_distinct"}, resolve_sketch, [](const Binding& binding) {
    return std::make_shared<DistinctSketch>(binding);
  });
}

}  // namespace graft::functions
