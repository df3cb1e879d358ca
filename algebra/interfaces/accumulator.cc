#include "graft/algebra/interfaces/accumulator.h"

#include <algorithm>
#include <cstring>

namespace graft {
namespace {

using detail::AccumulatorCode;
using detail::SlotColumns;

// Runs a struct's loops over columns in any encoding.
class SlotAccumulator final : public Accumulator {
 public:
  SlotAccumulator(const AccumulatorCode& code, Owner prepared, const Binding& binding)
      : code_(code),
        prepared_(std::move(prepared)),
        result_(binding.result),
        on_scalars_(std::ranges::none_of(
            binding.arguments, [](const Expr& expr) { return type_of(expr).is_nested(); })) {}

  size_t state_size() const override { return code_.state_size; }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    const SlotColumns inputs(arguments, parameters(), states.size());
    code_.update(prepared_.get(), {inputs.slots(), states.size(), inputs.nulls(), &arena}, states);
  }

  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    const SlotColumns inputs(arguments, parameters(), rows);
    code_.update_one(prepared_.get(), {inputs.slots(), rows, inputs.nulls(), &arena}, state);
  }

  void merge(States into, States from, Arena& arena) const override {
    code_.merge(prepared_.get(), into, from, arena);
  }

  Column finish(States states) const override {
    const size_t rows = states.size();
    auto result = new_column(result_, rows);
    void* slots = result->allocate_data<std::byte>(rows * slot_size(result_.storage()));
    std::vector<Status> statuses(rows);
    code_.finish(prepared_.get(), states, slots, statuses.data());

    if (std::ranges::count(statuses, Status::failed) != 0) {
      if (!code_.erased.error) throw internal_error("An aggregate failed, but has no `error`.");
      throw code_.erased.error(prepared_.get(), {.result = result_});
    }
    if (std::ranges::count(statuses, Status::null) != 0) {
      std::ranges::transform(statuses, result->allocate_nulls(),
                             [](Status status) { return status == Status::null; });
    }
    if (result_.storage() == Storage::string) {
      Arena arena;
      for (StringRef& text : std::span(static_cast<StringRef*>(slots), rows)) {
        text = arena.copy(text.view());
      }
      result->share_strings(arena);
    }
    return result;
  }

  void save(const std::byte* state, std::string& out) const override {
    if (code_.save) {
      code_.save(prepared_.get(), state, out);
    } else {
      out.append(reinterpret_cast<const char*>(state), code_.state_size);
    }
  }

  void load(std::string_view saved, std::byte* state, Arena& arena) const override {
    if (code_.load) {
      code_.load(prepared_.get(), saved, state, arena);
    } else {
      if (saved.size() != code_.state_size) throw internal_error("A saved state has another size.");
      std::memcpy(state, saved.data(), code_.state_size);
    }
  }

  std::optional<RowCall> row_call() const override {
    if (!on_scalars_) return std::nullopt;
    return RowCall{code_.entry, prepared_.get(), code_.erased.plain_size};
  }

 private:
  size_t parameters() const {
    const auto sizes = code_.erased.slot_sizes;
    return sizes.back() == 0 ? Arguments::any_number : sizes.size() - 1;
  }

  const AccumulatorCode& code_;
  Owner prepared_;
  DataType result_;
  bool on_scalars_;
};

class DefinedAggregate final : public AggregateFunction {
 public:
  DefinedAggregate(std::string_view name, Resolve resolve, BindAccumulator bind)
      : name_(name), resolve_(std::move(resolve)), bind_(std::move(bind)) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    return resolve_({name_, arguments});
  }
  AccumulatorPtr bind(const Binding& binding) const override { return bind_(binding); }

 private:
  std::string name_;
  Resolve resolve_;
  BindAccumulator bind_;
};

}  // namespace

AccumulatorPtr detail::make_accumulator(const AccumulatorCode& code, const void* prepared,
                                        const Binding& binding) {
  Owner owner = prepared ? Owner(prepared, code.erased.destroy) : nullptr;
  code.erased.check(binding);
  return std::make_shared<SlotAccumulator>(code, std::move(owner), binding);
}

void define_aggregate(Module& module, Names names, const Resolve& resolve,
                      const BindAccumulator& bind) {
  for (const std::string_view name : names) {
    module.provide(name, std::make_shared<DefinedAggregate>(name, resolve, bind));
  }
}

}  // namespace graft
