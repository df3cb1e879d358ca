// min and max, and bool_and and bool_or, which are those of booleans.

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "graft/algebra/data/string_slot.h"
#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/predicates/order.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

enum class End : uint8_t { least, greatest };

template <End Wanted, class T>
bool beats(T challenger, T best) {
  return Wanted == End::least ? sql_less(challenger, best) : sql_less(best, challenger);
}

template <End Wanted, class T>
struct Extreme {
  struct GRAFT_STATE State {
    T best;
    bool seen;
  };
  void update(State& state, T x) const {
    const T best = state.seen ? state.best : x;
    state.best = beats<Wanted>(x, best) ? x : best;
    state.seen = true;
  }
  void merge(State& into, const State& from) const {
    if (from.seen) update(into, from.best);
  }
  Status finish(T& out, const State& state) const {
    out = state.best;
    return state.seen ? Status::ok : Status::null;
  }
};

template <End Wanted>
struct ExtremeText {
  using State = StateBytes;

  static uint32_t prefix_of(const StringRef& text) { return __builtin_bswap32(text.head() >> 32); }

  void update(State& state, Arena& arena, const StringRef& x) const {
    // The first four bytes lie in the slot, and mostly decide.
    if (beats<Wanted>(prefix_of(string_slot(state.view())), prefix_of(x)) && state.is_set()) return;
    if (!state.is_set() || beats<Wanted>(x.view(), state.view())) state.assign(x.view(), arena);
  }
  void merge(State& into, Arena& arena, const State& from) const {
    if (from.is_set()) update(into, arena, StringRef(from.view()));
  }
  Status finish(StringRef& out, const State& state) const {
    out = StringRef(state.view());
    return state.is_set() ? Status::ok : Status::null;
  }
  void save(const State& state, std::string& out) const { state.save(out); }
  void load(State& state, Arena& arena, std::string_view saved) const { state.load(saved, arena); }
};

namespace {

class ExtremeNested final : public PackedAccumulator {
 public:
  ExtremeNested(DataType result, End wanted) : PackedAccumulator(result), wanted_(wanted) {}

  // Finds each group's best row first, so that a state is unpacked once for a batch.
  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const ColumnData& values = *arguments[0];
    absl::flat_hash_map<std::byte*, size_t> best_rows;
    std::vector<std::byte*> groups;
    for (size_t row = 0; row < states.size(); ++row) {
      if (values.is_null(row)) continue;
      const auto [best, is_new] = best_rows.try_emplace(states[row], row);
      if (is_new) groups.push_back(states[row]);
      if (beats(values, row, values, best->second)) best->second = row;
    }
    const Column kept = finish({groups});
    std::string packed;
    for (size_t i = 0; i < groups.size(); ++i) {
      const size_t row = best_rows[groups[i]];
      if (!kept->is_null(i) && !beats(values, row, *kept, i)) continue;
      packed.clear();
      pack_row(values, row, packed);
      bytes_at(groups[i]).assign(packed, arena);
    }
  }

  void merge(States into, States from, Arena& arena) const override {
    const Column values = finish(from);
    update({&values, 1}, into, arena);
  }

 private:
  bool beats(const ColumnData& challengers, size_t i, const ColumnData& best, size_t j) const {
    const std::weak_ordering order = compare_rows(challengers, i, best, j);
    return wanted_ == End::least ? std::is_lt(order) : std::is_gt(order);
  }

  End wanted_;
};

Signature resolve_extreme(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.as_orderable(0);
  return {.parameters = {type}, .result = type, .gives_null = true, .can_fail = false};
}

template <End Wanted>
AccumulatorPtr bind_extreme(const Binding& binding) {
  const DataType type = binding.result;
  if (type.is_nested()) return std::make_shared<ExtremeNested>(type, Wanted);
  if (type.storage() == Storage::string) return accumulator_of<ExtremeText<Wanted>>(binding);
  return with_number(type, [&]<class T>(T) { return accumulator_of<Extreme<Wanted, T>>(binding); });
}

}  // namespace

void define_extremes(Module& module) {
  constexpr TypeId boolean = TypeId::boolean;
  define_aggregate(module, {"min"}, resolve_extreme, bind_extreme<End::least>);
  define_aggregate(module, {"max"}, resolve_extreme, bind_extreme<End::greatest>);
  define_aggregate<Extreme<End::least, int8_t>>(module, {"bool_and", "every"}, {boolean}, boolean);
  define_aggregate<Extreme<End::greatest, int8_t>>(module, {"bool_or", "any", "some"}, {boolean},
                                                   boolean);
}

}  // namespace graft::functions
