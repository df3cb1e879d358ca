// Aggregates that keep values as they come: first, last, any_value and collect_list.

#include <string>

#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"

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

class CollectList final : public Pick {
 public:
  explicit CollectList(DataType result) : Pick(result, Keep::all, true) {}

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
  return std::make_shared<Pick>(binding.result, keep, ignores_nulls);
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
