#include <optional>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/runtime/interpreter/evaluation.h"
#include "graft/runtime/interpreter/partial.h"
#include "graft/runtime/loops/compiled_tier.h"
#include "graft/runtime/loops/loops.h"

namespace graft {
namespace {

// One AggregateCall. Its arguments are consecutive roots of the program, and its filter the next.
struct Aggregation {
  Updater::Slot slot;
  size_t first_root;
  size_t arguments;
  bool has_filter;
};

struct Target {
  std::byte* const* groups;
  Updater::Groups count;
  Arena& arena;

  Target without_first(size_t rows) const {
    return {count == Updater::Groups::many ? groups + rows : groups, count, arena};
  }
};

void add_rows(const Aggregation& call, interpreter::Evaluation& evaluation, Selection rows,
              const Target& target) {
  absl::InlinedVector<Column, 2> arguments;
  for (size_t i = 0; i < call.arguments; ++i) {
    arguments.push_back(evaluation.result(call.first_root + i, rows));
  }
  const auto& [accumulator, offset] = call.slot;
  if (target.count == Updater::Groups::one) {
    accumulator->update_one(arguments, rows.size, target.groups[0] + offset, target.arena);
  } else {
    accumulator->update(arguments, {{target.groups, rows.size}, offset}, target.arena);
  }
}

void add_passing_rows(const Aggregation& call, interpreter::Evaluation& evaluation, Selection rows,
                      const Target& target) {
  if (!call.has_filter) return add_rows(call, evaluation, rows, target);
  const interpreter::Truths filter(evaluation.result(call.first_root + call.arguments, rows));
  const auto passing =
      interpreter::Subset(rows).where([&](size_t i) { return filter.is(true, i); });
  if (passing.empty()) return;
  if (target.count == Updater::Groups::one)
    return add_rows(call, evaluation, passing.rows(), target);

  std::vector<std::byte*> groups(passing.size());
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = target.groups[passing.positions()[i]];
  add_rows(call, evaluation, passing.rows(), {groups.data(), target.count, target.arena});
}

}  // namespace

struct Updater::State {
  Groups groups;
  std::vector<Slot> slots{};
  size_t states_size = 0;
  std::vector<Aggregation> compiled{};
  std::vector<Aggregation> interpreted{};
  std::optional<interpreter::Program> program{};
  std::optional<CompiledTier> tier{};
};

Updater::Updater(const Exprs& calls, Groups groups, const Attributes& input, Context& context)
    : state_(std::make_shared<State>(groups)) {
  LoopSpec spec{groups == Groups::one ? LoopKind::update_one : LoopKind::update};
  Exprs left_out;
  Exprs roots;
  for (const Expr& expr : bind_columns(calls, input)) {
    const Slot& slot =
        state_->slots.emplace_back(bind_accumulator(expr, context), state_->states_size);
    state_->states_size += slot.accumulator->state_size();

    const AggregateCallNode& call = *expr.as(AggregateCall);
    const Aggregation aggregation{slot, roots.size(), call.arguments.size(), bool(call.filter)};
    roots.insert(roots.end(), call.arguments.begin(), call.arguments.end());
    if (call.filter) roots.push_back(call.filter);

    if (slot.accumulator->row_call() && deterministic(expr) && !spec.is_full()) {
      state_->compiled.push_back(aggregation);
      spec.roots.push_back(expr);
      spec.slots.push_back(slot);
    } else {
      state_->interpreted.push_back(aggregation);
      left_out.push_back(expr);
    }
  }
  state_->program.emplace(roots, context);
  state_->tier.emplace(std::move(spec), left_out, input, context);
}

const std::vector<Updater::Slot>& Updater::slots() const { return state_->slots; }
size_t Updater::states_size() const { return state_->states_size; }

void Updater::operator()(Task& task, const Batch& batch, Selection rows, std::byte* const* groups,
                         Arena& arena) const {
  const auto interpret = [&](const std::vector<Aggregation>& calls, Selection chosen,
                             const Target& target) {
    interpreter::Evaluation evaluation(*state_->program, batch);
    for (const Aggregation& call : calls) add_passing_rows(call, evaluation, chosen, target);
  };
  const Target target{groups, state_->groups, arena};
  interpret(state_->interpreted, rows, target);

  size_t done = 0;
  if (const auto call = state_->tier->prepare(batch, rows)) {
    Arena scratch;
    done = (*call)(reinterpret_cast<void* const*>(groups), scratch, &arena);
    if (done == rows.size) return;
    rows = {call->rows.rows + done, rows.size - done};
  }
  state_->tier->interpret(task,
                          [&] { interpret(state_->compiled, rows, target.without_first(done)); });
}

}  // namespace graft
