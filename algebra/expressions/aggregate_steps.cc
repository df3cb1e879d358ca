#include "graft/algebra/expressions/aggregate_steps.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/phases.h"

namespace graft {
namespace {

struct Step {
  std::string_view suffix;
  bool reads_states;
  bool gives_states;
};
constexpr Step partial_step{":partial", false, true};
constexpr Step merge_step{":merge", true, true};
constexpr Step final_step{":final", true, false};

class StepAccumulator final : public Accumulator {
 public:
  StepAccumulator(std::shared_ptr<const Accumulator> whole, Step step)
      : whole_(std::move(whole)), step_(step) {}

  size_t state_size() const override { return whole_->state_size(); }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    if (!step_.reads_states) return whole_->update(arguments, states, arena);
    merge_saved(arguments[0], states.size(), [&](size_t row) { return states[row]; }, arena);
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    if (!step_.reads_states) return whole_->update_one(arguments, rows, state, arena);
    merge_saved(arguments[0], rows, [&](size_t) { return state; }, arena);
  }
  void merge(States into, States from, Arena& arena) const override {
    whole_->merge(into, from, arena);
  }

  Column finish(States states) const override {
    if (!step_.gives_states) return whole_->finish(states);
    auto column = new_column(TypeId::binary, states.size());
    auto* slots = column->allocate_data<StringRef>(states.size());
    std::string bytes;
    bytes.reserve(states.size() * state_size());
    std::vector<size_t> ends(states.size() + 1);
    for (size_t i = 0; i < states.size(); ++i) {
      whole_->save(states[i], bytes);
      ends[i + 1] = bytes.size();
    }
    Arena arena;
    char* kept = arena.allocate(bytes.size() + 1);
    bytes.copy(kept, bytes.size());
    for (size_t i = 0; i < states.size(); ++i) {
      slots[i] = StringRef({kept + ends[i], kept + ends[i + 1]});
    }
    column->share_strings(arena);
    return column;
  }

  void save(const std::byte* state, std::string& out) const override { whole_->save(state, out); }
  void load(std::string_view saved, std::byte* state, Arena& arena) const override {
    whole_->load(saved, state, arena);
  }
  std::optional<RowCall> row_call() const override {
    return step_.reads_states ? RowCall{merge_row, whole_.get()} : whole_->row_call();
  }

 private:
  static Status merge_row(const void* prepared, Arena* arena, void* state,
                          const void* const* arguments) {
    const auto& whole = *static_cast<const Accumulator*>(prepared);
    absl::InlinedVector<uint64_t, 8> words(whole.state_size() / sizeof(uint64_t));
    auto* const from = reinterpret_cast<std::byte*>(words.data());
    auto* const into = static_cast<std::byte*>(state);
    whole.load(static_cast<const StringRef*>(arguments[0])->view(), from, *arena);
    whole.merge({{&into, 1}}, {{&from, 1}}, *arena);
    return Status::ok;
  }

  void merge_saved(const Column& column, size_t rows, auto state_of, Arena& arena) const {
    const Column saved = flatten(column, Selection::all(rows));
    const size_t size = state_size();
    const auto loaded = allocate<std::byte>(rows * size);
    const auto into = allocate<std::byte*>(rows);
    const auto from = allocate<std::byte*>(rows);
    size_t count = 0;
    for (size_t row = 0; row < rows; ++row) {
      if (saved->is_null(row)) continue;
      into[count] = state_of(row);
      from[count] = loaded.get() + count * size;
      ++count;
    }
    std::memset(loaded.get(), 0, count * size);
    for (size_t row = 0, i = 0; row < rows; ++row) {
      if (!saved->is_null(row))
        whole_->load(saved->slots<StringRef>()[row].view(), from[i++], arena);
    }
    whole_->merge({{into.get(), count}}, {{from.get(), count}}, arena);
  }

  std::shared_ptr<const Accumulator> whole_;
  Step step_;
};

bool is_null_literal(const Expr& expr) {
  return expr.is(Literal) && expr.as(Literal)->value.is_null();
}

class StepFunction final : public AggregateFunction {
 public:
  StepFunction(FunctionRef whole, Step step) : whole(std::move(whole)), step(step) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    Signature signature = whole.definition->resolve(arguments_of_whole(arguments));
    if (step.reads_states)
      signature.parameters.emplace(signature.parameters.begin(), TypeId::binary);
    if (!step.gives_states) return signature;
    return {.parameters = std::move(signature.parameters),
            .result = TypeId::binary,
            .never_null = true,
            .can_fail = false,
            .deterministic = signature.deterministic};
  }

  std::shared_ptr<const Accumulator> bind(const Binding& binding) const override {
    const Exprs arguments = arguments_of_whole(binding.arguments);
    const auto& function = dynamic_cast<const AggregateFunction&>(*whole.definition);
    return std::make_shared<StepAccumulator>(
        function.bind({arguments, function.resolve(arguments).result, binding.settings}), step);
  }

  FunctionRef whole;
  Step step;

 private:
  Exprs arguments_of_whole(std::span<const Expr> arguments) const {
    if (!step.reads_states || arguments.empty()) return {arguments.begin(), arguments.end()};
    Exprs result;
    for (const Expr& argument : arguments.subspan(1)) {
      result.push_back(is_null_literal(argument) ? InputColumn(0U, type_of(argument)) : argument);
    }
    return result;
  }
};

const StepFunction* as_step(const AggregateCallNode& call) {
  return dynamic_cast<const StepFunction*>(call.function.definition.get());
}

FunctionRef step_of(const FunctionRef& whole, Step step) {
  return {whole.name + std::string(step.suffix), std::make_shared<StepFunction>(whole, step)};
}

FunctionRef step_of(const AggregateCallNode& call, Step step) {
  return step_of(as_step(call) ? as_step(call)->whole : call.function, step);
}

}  // namespace

bool merges_states(const AggregateCallNode& call) {
  return as_step(call) && as_step(call)->step.reads_states;
}

// Only the aggregates of scalars have a row call. The others keep their rows, or mind their order.
bool splits_in_steps(const Ref<AggregateCallKind>& call, Context& context) {
  if (call->distinct || !deterministic(call)) return false;
  if (as_step(*call)) return true;
  return std::ranges::none_of(call->arguments, is_null_literal) &&
         bind_accumulator(call, context)->row_call() &&
         second_step(call, Literal(Value::null(TypeId::binary))).facts().type == type_of(call);
}

Expr first_step(const Ref<AggregateCallKind>& call) {
  const Step step = merges_states(*call) ? merge_step : partial_step;
  return call.with(AggregateCall.function = step_of(*call, step));
}

Expr second_step(const Ref<AggregateCallKind>& call, Expr states) {
  Exprs arguments = {std::move(states)};
  for (const Expr& argument : std::span(call->arguments).subspan(merges_states(*call) ? 1 : 0)) {
    arguments.push_back(argument.is(Literal) ? argument : Literal(Value::null(type_of(argument))));
  }
  const bool gives_states = as_step(*call) && as_step(*call)->step.gives_states;
  return AggregateCall(step_of(*call, gives_states ? merge_step : final_step), arguments, false,
                       Expr());
}

Expr state_of_null_row(const Ref<AggregateCallKind>& first, Context& context) {
  const auto value_of = [&](const Expr& expr) {
    const Expr constant = expr.transform(GRAFT_CASES {
      GRAFT_CASE((column), column = Attribute.where()) {
        return Literal(Value::null(column->type));
      };
    });
    return context.get<const Evaluator>().evaluate(constant, context);
  };
  if (first->filter && value_of(first->filter) != Value(true)) return {};
  std::vector<Column> arguments;
  for (const Expr& argument : first->arguments) arguments.push_back(repeat(value_of(argument), 1));
  const auto read = std::span(arguments).first(merges_states(*first) ? 1 : arguments.size());
  if (std::ranges::any_of(read, [](const Column& value) { return value->is_null(0); })) return {};

  const auto accumulator = bind_accumulator(first, context);
  std::vector<uint64_t> words(accumulator->state_size() / sizeof(uint64_t));
  auto* const state = reinterpret_cast<std::byte*>(words.data());
  Arena arena;
  accumulator->update_one(arguments, 1, state, arena);
  return Literal(value_at(accumulator->finish({{&state, 1}}), 0));
}

FunctionRef function_or_step(
    std::string_view name,
    absl::FunctionRef<std::shared_ptr<const Function>(std::string_view)> find) {
  for (const Step step : {partial_step, merge_step, final_step}) {
    if (!name.ends_with(step.suffix)) continue;
    const std::string whole(name.substr(0, name.size() - step.suffix.size()));
    auto function = std::dynamic_pointer_cast<const AggregateFunction>(find(whole));
    if (function) return step_of({whole, std::move(function)}, step);
  }
  return {std::string(name), find(name)};
}

}  // namespace graft
