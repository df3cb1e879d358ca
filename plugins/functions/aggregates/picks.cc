// Aggregates that keep values as they come: first, last, any_value and collect_list.

#include <string>
#include <type_traits>

#include "graft/algebra/data/slots.h"
#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/windows/sliding.h"

namespace graft::functions {
namespace {

enum class Keep : uint8_t { first, last, all };

class Pick : public PackedAccumulator {
 public:
  Pick(DataType result, Keep keep, bool ignores_nulls)
      : PackedAccumulator(result), keep_(keep), ignores_nulls_(ignores_nulls) {}

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const ColumnData& values = *arguments[0];
    std::string packed;
    for (size_t row = 0; row < states.size(); ++row) {
      StateBytes& state = bytes_at(states[row]);
      if (is_done(state) || (ignores_nulls_ && values.is_null(row))) continue;
      packed.clear();
      pack_row(values, row, packed);
      add(state, packed, arena);
    }
  }

  void merge(States into, States from, Arena& arena) const override {
    for (size_t i = 0; i < into.size(); ++i) {
      const StateBytes& later = bytes_at(from[i]);
      StateBytes& state = bytes_at(into[i]);
      if (later.is_set() && !is_done(state)) add(state, later.view(), arena);
    }
  }

 private:
  bool is_done(const StateBytes& state) const { return keep_ == Keep::first && state.is_set(); }
  void add(StateBytes& state, std::string_view packed, Arena& arena) const {
    if (keep_ == Keep::all) return state.append(packed, arena);
    state.assign(packed, arena);
  }

  Keep keep_;
  bool ignores_nulls_;
};

// The first scalar, as a slot. The planner carries columns through aggregates this way.
template <class T>
class FirstSlot final : public Accumulator {
 public:
  FirstSlot(DataType result, bool ignores_nulls) : result_(result), ignores_nulls_(ignores_nulls) {}

  size_t state_size() const override { return sizeof(State); }
  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    for (size_t row = 0; row < states.size(); ++row)
      add(state_at(states[row]), *arguments[0], row, arena);
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    for (size_t row = 0; row < rows && !state_at(state).seen; ++row)
      add(state_at(state), *arguments[0], row, arena);
  }
  void merge(States into, States from, Arena& arena) const override {
    for (size_t i = 0; i < into.size(); ++i) {
      const State& later = state_at(from[i]);
      if (!state_at(into[i]).seen)
        state_at(into[i]) = {kept(later.slot, arena), later.seen, later.valid};
    }
  }
  Column finish(States states) const override {
    auto column = new_column(result_, states.size());
    T* slots = column->allocate_data<T>(states.size());
    uint8_t* nulls = column->allocate_nulls();
    Arena arena;
    uint8_t any_null = 0;
    for (size_t i = 0; i < states.size(); ++i) {
      slots[i] = kept(state_at(states[i]).slot, arena);
      any_null |= nulls[i] = !state_at(states[i]).valid;
    }
    if (any_null == 0) column->nulls = nullptr;
    if constexpr (is_text) column->share_strings(arena);
    return column;
  }
  void save(const std::byte* state, std::string& out) const override {
    State copy = *reinterpret_cast<const State*>(state);
    const T slot = copy.slot;
    if constexpr (is_text) copy.slot = T{};
    out.append(bytes_of(std::span(&copy, 1)));
    if constexpr (is_text) out.append(slot.view());
  }
  void load(std::string_view saved, std::byte* state, Arena& arena) const override {
    saved.copy(reinterpret_cast<char*>(state), sizeof(State));
    if constexpr (is_text) state_at(state).slot = arena.copy(saved.substr(sizeof(State)));
  }

 private:
  static constexpr bool is_text = std::is_same_v<T, StringRef>;
  struct GRAFT_STATE State {
    [[gnu::aligned(8)]] T slot;
    bool seen;
    bool valid;
  };

  static State& state_at(std::byte* state) { return *reinterpret_cast<State*>(state); }
  static T kept(T slot, [[maybe_unused]] Arena& arena) {
    if constexpr (is_text) return slot.is_inline() ? slot : arena.copy(slot.view());
    return slot;
  }
  void add(State& state, const ColumnData& values, size_t row, Arena& arena) const {
    if (state.seen) return;
    state = values.is_null(row) ? State{T{}, !ignores_nulls_, false}
                                : State{kept(slot_at<T>(values, row), arena), true, true};
  }

  DataType result_;
  bool ignores_nulls_;
};

class CollectList final : public Pick, public FrameAggregator {
 public:
  explicit CollectList(DataType result) : Pick(result, Keep::all, true) {}

  Column over_frames(std::span<const Column> arguments,
                     std::span<const RowRange> frames) const override {
    return lists_over_frames(result(), arguments[0], frames);
  }

  Column finish(States states) const override {
    ColumnBuilder out(result());
    for (size_t i = 0; i < states.size(); ++i) {
      for (auto bytes = bytes_at(states[i]).view(); !bytes.empty();)
        unpack_row(bytes, out.child(0));
      out.close_row();
    }
    return out.finish();
  }
};

// A second argument says whether to ignore NULLs.
Signature resolve_pick(const Arguments& arguments) {
  arguments.expect_count(1, 2);
  if (arguments.size() == 2) arguments.constant(1, TypeId::boolean);
  return {.parameters = arguments.types(),
          .result = arguments.type(0),
          .gives_null = true,
          .can_fail = false};
}

AccumulatorPtr bind_pick(Keep keep, const Binding& binding) {
  const bool ignores_nulls =
      binding.arguments.size() == 2 && constant_value(binding.arguments[1])->boolean();
  if (keep != Keep::first || binding.result.is_nested())
    return std::make_shared<Pick>(binding.result, keep, ignores_nulls);
  return with_slot_type(binding.result.storage(), [&]<class T>(T) -> AccumulatorPtr {
    return std::make_shared<FirstSlot<T>>(binding.result, ignores_nulls);
  });
}

Signature resolve_collect_list(const Arguments& arguments) {
  arguments.expect_count(1);
  return {.parameters = arguments.types(),
          .result = DataType::array(arguments.type(0)),
          .never_null = true,
          .can_fail = false};
}

}  // namespace

void define_picks(Module& module) {
  define_aggregate(module, {"first", "first_value", "any_value"}, resolve_pick,
                   std::bind_front(bind_pick, Keep::first));
  define_aggregate(module, {"last", "last_value"}, resolve_pick,
                   std::bind_front(bind_pick, Keep::last));
  define_aggregate(
      module, {"collect_list", "array_agg"}, resolve_collect_list,
      [](const Binding& binding) { return std::make_shared<CollectList>(binding.result); });
}

}  // namespace graft::functions
