#include "graft/session/udf/aggregate.h"

#include <mutex>

#include "graft/algebra/plans/procedure.h"
#include "graft/runtime/rows/hash.h"

namespace graft::udf {
namespace {

struct Definition {
  Declaration declaration;
  AggregateCode code;
};

// Operators move their slots as bytes and never destroy them, so a slot holds just a pointer to the
// user's state, which lives as long as the accumulator.
class LambdaAccumulator final : public Accumulator {
 public:
  explicit LambdaAccumulator(std::shared_ptr<const Definition> definition)
      : definition_(std::move(definition)) {}

  size_t state_size() const override { return sizeof(void*); }

  void update(std::span<const Column> arguments, States slots, Arena& /*arena*/) const override {
    add(arguments, slots.size(), [&](size_t row) { return slots[row]; });
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* slot,
                  Arena& /*arena*/) const override {
    add(arguments, rows, [&](size_t) { return slot; });
  }

  void merge(States into, States from, Arena& /*arena*/) const override {
    as_user_code(declaration().name, [&] {
      for (size_t i = 0; i < into.size(); ++i) {
        if (const void* state = held_in(from[i])) code().merge(state_in(into[i]), state);
      }
    });
  }

  Column finish(States slots) const override {
    std::vector<uint32_t> present;
    std::vector<void*> states;
    for (uint32_t i = 0; i < slots.size(); ++i) {
      if (void* state = held_in(slots[i])) {
        present.push_back(i);
        states.push_back(state);
      }
    }
    const Column results = as_user_code(declaration().name, [&] { return code().finish(states); });
    return native::with_nulls(results, present, slots.size());
  }

  void save(const std::byte* /*state*/, std::string& /*out*/) const override { throw in_memory(); }
  void load(std::string_view /*saved*/, std::byte* /*state*/, Arena& /*arena*/) const override {
    throw in_memory();
  }

 private:
  // Null before the group's first row.
  static void* held_in(const std::byte* slot) { return graft::load<void*>(slot); }
  const Declaration& declaration() const { return definition_->declaration; }
  const AggregateCode& code() const { return definition_->code; }
  Error in_memory() const {
    return {
        "UNSUPPORTED_FEATURE",
        fmt::format("The states of `{}` cannot leave this process's memory.", declaration().name)};
  }

  void* state_in(std::byte* slot) const {
    if (void* state = held_in(slot)) [[likely]]
      return state;
    std::shared_ptr<void> made = code().make();
    store(slot, made.get());
    const std::scoped_lock lock(mutex_);
    return states_.emplace_back(std::move(made)).get();
  }

  void add(std::span<const Column> arguments, size_t rows, auto slot_of) const {
    std::vector<uint32_t> kept;
    const bool drops = declaration().drops_rows(arguments, rows, kept);
    const Selection chosen = drops ? Selection{kept.data(), kept.size()} : Selection::all(rows);
    if (chosen.size == 0) return;
    std::vector<Column> plain;
    for (const Column& argument : arguments) plain.push_back(flatten(argument, chosen));
    as_user_code(declaration().name, [&] {
      std::vector<void*> states(chosen.size);
      for (size_t i = 0; i < chosen.size; ++i) states[i] = state_in(slot_of(chosen[i]));
      code().update(states, plain);
    });
  }

  std::shared_ptr<const Definition> definition_;
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<void>> states_;
};

class LambdaAggregate final : public AggregateFunction {
 public:
  explicit LambdaAggregate(Definition definition)
      : definition_(std::make_shared<const Definition>(std::move(definition))) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    return definition_->declaration.resolve(arguments);
  }
  std::shared_ptr<const Accumulator> bind(const Binding& /*binding*/) const override {
    return std::make_shared<LambdaAccumulator>(definition_);
  }

 private:
  std::shared_ptr<const Definition> definition_;
};

}  // namespace

void define_aggregate(Module& module, Declaration declaration, AggregateCode code) {
  const std::string name = declaration.name;
  module.provide(
      name, std::make_shared<LambdaAggregate>(Definition{std::move(declaration), std::move(code)}));
}

}  // namespace graft::udf
