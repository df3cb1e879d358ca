// max_by and min_by. Of rows that tie, the last wins.

#include <cstring>

#include "graft/algebra/data/slots.h"
#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {
namespace {

// A state holds the best key so far, and then its row's value.
class ExtremeRow final : public PackedAccumulator {
 public:
  ExtremeRow(const Binding& binding, bool greatest)
      : PackedAccumulator(binding.result),
        key_(type_of(binding.arguments[1])),
        greatest_(greatest) {}

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const Column keys = flatten(arguments[1]);
    std::string packed;
    const auto add_rows = [&](auto compare_with_kept) {
      for (size_t row = 0; row < states.size(); ++row) {
        StateBytes& state = bytes_at(states[row]);
        if (keys->is_null(row)) continue;
        if (state.is_set()) {
          const std::weak_ordering order = compare_with_kept(row, state.view());
          if (greatest_ ? std::is_lt(order) : std::is_gt(order)) continue;
        }
        packed.clear();
        pack_row(*keys, row, packed);
        pack_row(*arguments[0], row, packed);
        state.assign(packed, arena);
      }
    };
    if (key_.is_nested()) {
      ColumnBuilder kept(key_);
      return add_rows([&](size_t row, std::string_view bytes) {
        unpack_row(bytes, kept);
        return compare_rows(*keys, row, *kept.finish(), 0);
      });
    }
    with_slot_type(key_.storage(), [&]<class T>(T) {
      add_rows([&](size_t row, std::string_view bytes) {
        return compare_slots(keys->slots<T>()[row], packed_slot<T>(bytes));
      });
    });
  }

  void merge(States into, States from, Arena& arena) const override {
    update(unpacked(from), into, arena);
  }

  Column finish(States states) const override { return unpacked(states)[0]; }

 private:
  // As the arguments are: values, then keys.
  std::array<Column, 2> unpacked(States states) const {
    ColumnBuilder values(result());
    ColumnBuilder keys(key_);
    for (size_t i = 0; i < states.size(); ++i) {
      std::string_view bytes = bytes_at(states[i]).view();
      for (ColumnBuilder* out : {&keys, &values})
        bytes.empty() ? out->append_null() : unpack_row(bytes, *out);
    }
    return {values.finish(), keys.finish()};
  }

  DataType key_;
  bool greatest_;
};

Signature resolve_extreme_row(const Arguments& arguments) {
  arguments.expect_count(2);
  return {.parameters = {arguments.type(0), arguments.as_orderable(1)},
          .result = arguments.type(0),
          .gives_null = true,
          .can_fail = false};
}

}  // namespace

void define_extreme_rows(Module& module) {
  for (const bool greatest : {false, true}) {
    define_aggregate(
        module, {greatest ? "max_by" : "min_by"}, resolve_extreme_row,
        [=](const Binding& binding) { return std::make_shared<ExtremeRow>(binding, greatest); });
  }
}

}  // namespace graft::functions
