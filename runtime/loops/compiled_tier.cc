#include "graft/runtime/loops/compiled_tier.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/rules/registry.h"
#include "graft/runtime/interpreter/evaluation.h"
#include "graft/runtime/loops/loop_report.h"

namespace graft {
namespace {

// The interpreter's time, in nanoseconds, that makes each step worth taking: about twice its cost.
constexpr int64_t worth_a_look_up = 100'000;
constexpr int64_t worth_a_loop = 3'000'000;
constexpr int64_t worth_a_node = 150'000;
constexpr int64_t worth_loading = 30'000'000;

std::atomic<bool> compiler_is_loaded = false;

constexpr std::array<uint8_t, batch_capacity> no_nulls{};
constexpr auto every_row = [] {
  std::array<uint32_t, batch_capacity> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}();

LoopInput input_of(const ColumnData& column) {
  return {column.data, column.nulls ? column.nulls : no_nulls.data(),
          column.dictionary ? column.dictionary->data : nullptr, column.base};
}

Expr with_names(const Expr& expr, const Attributes& input) {
  return expr.transform(GRAFT_CASES {
    GRAFT_CASE((index), InputColumn(index, _)) { return input[index]; };
  });
}

}  // namespace

CompiledTier::CompiledTier(LoopSpec spec, const Exprs& left_out, const Attributes& input,
                           Context& context)
    : spec_(std::move(spec)),
      context_(&context),
      eager_(context.get<const Settings>().codegen() == CodegenMode::always),
      adaptive_(context.get<const Settings>().codegen() == CodegenMode::automatic),
      given_up_(spec_.roots.empty() || !(eager_ || adaptive_)) {
  for (const Expr& root : spec_.roots) nodes_ += root.size();
  if (context.find<LoopReport>()) report(left_out, input);
}

std::optional<LoopCall> CompiledTier::prepare(const Batch& batch, Selection rows) {
  if (given_up_) return std::nullopt;
  std::unique_lock lock(mutex_, std::defer_lock);
  const Variant* variant = current_;
  if (!variant && !(take_turn(lock) && lower())) return std::nullopt;
  auto columns = read_inputs(batch, rows);
  if (!columns) return std::nullopt;
  if (!variant || !variant->suits(*columns)) {
    variant = lock || take_turn(lock) ? specialize(*columns) : nullptr;
    if (!variant) return std::nullopt;
  }

  LoopCall call{*variant->code,
                lowered_->prepared().data(),
                {rows.rows ? rows.rows : every_row.data(), rows.size},
                *std::move(columns)};
  for (size_t i = 0; i < call.columns.size(); ++i) {
    Column& column = call.columns[i];
    if (column->encoding != variant->forms[i].encoding) column = flatten(column);
    call.inputs.push_back(input_of(*column));
  }
  return call;
}

bool CompiledTier::Variant::suits(const Columns& columns) const {
  return std::ranges::equal(forms, columns, [](const InputForm& form, const Column& column) {
    return form.widened(InputForm::of(*column)) == form;
  });
}

// Where the end is near or unknown, the time so far stands in for the time to come.
void CompiledTier::note(const Task& task, Clock::duration time) {
  const int64_t spent = spent_ += std::chrono::nanoseconds(time).count();
  const double begun = task.progress() + 1.0 / static_cast<double>(task.morsel_count());
  const double to_come = static_cast<double>(spent) * (1 - begun) / begun;
  at_stake_.store(std::max(spent, static_cast<int64_t>(to_come)), std::memory_order_relaxed);
}

CompiledTier::Effort CompiledTier::effort() const {
  const int64_t at_stake = at_stake_.load(std::memory_order_relaxed);
  const bool loaded = compiler_is_loaded;
  const int64_t price =
      worth_a_loop + worth_a_node * static_cast<int64_t>(nodes_) + (loaded ? 0 : worth_loading);
  if (eager_ || at_stake > price) return Effort::compile;
  return loaded && !looked_up_ && at_stake > worth_a_look_up ? Effort::look_up : Effort::none;
}

bool CompiledTier::take_turn(std::unique_lock<std::mutex>& lock) const {
  if (!eager_) return effort() != Effort::none && lock.try_lock();
  lock.lock();
  return true;
}

bool CompiledTier::lower() {
  if (lowered_) return true;
  const auto compiler = context_.get<const Registry>().find<LoopCompiler>("llvm");
  if (!compiler) {
    given_up_ = true;
    return false;
  }
  compiler_is_loaded = true;
  // Other workers go on after an error here, and must not find half of the work.
  auto lowered = compiler->lower(spec_, context_);
  computed_inputs_.emplace(lowered->inputs(), context_);
  lowered_ = std::move(lowered);
  return true;
}

std::optional<CompiledTier::Columns> CompiledTier::read_inputs(const Batch& batch, Selection rows) {
  interpreter::Evaluation evaluation(*computed_inputs_, batch);
  Columns columns;
  try {
    for (const Expr& input : lowered_->inputs()) {
      const auto* column = input.as(InputColumn);
      columns.push_back(column ? batch.columns[column->index]
                               : evaluation.result(columns.size(), rows));
    }
  } catch (const Error&) {
    // It ran ahead of its guards. The interpreter can tell whether the error is real.
    given_up_ = true;
    return std::nullopt;
  }
  return columns;
}

const CompiledTier::Variant* CompiledTier::specialize(const Columns& columns) {
  const Variant* last = current_;
  if (last && last->suits(columns)) return last;
  std::vector<InputForm> forms;
  for (const Column& column : columns) {
    const InputForm form = InputForm::of(*column);
    forms.push_back(last ? form.widened(last->forms[forms.size()]) : form);
  }
  MachineCode code = effort() == Effort::compile ? lowered_->compile(forms) : lowered_->find(forms);
  looked_up_ = !code;
  if (!code) return nullptr;
  return current_ = &variants_.emplace_back(std::move(forms), std::move(code));
}

void CompiledTier::report(const Exprs& left_out, const Attributes& input) {
  auto& report = context_.get<LoopReport>();
  LoopReport::Entry entry{report.preparing, left_out, {}};
  if (spec_.roots.empty() || !lower()) {
    entry.interpreted.insert(entry.interpreted.end(), spec_.roots.begin(), spec_.roots.end());
  } else {
    std::vector<InputForm> forms;
    for (const Expr& read : lowered_->inputs()) {
      forms.push_back({.nullable = nullable(with_names(read, input))});
      if (!read.is(InputColumn) && !read.is(Literal)) entry.interpreted.push_back(read);
    }
    if (report.wants_code) entry.code = lowered_->listing(forms);
  }
  for (Expr& expr : entry.interpreted) expr = with_names(expr, input);
  report.entries.push_back(std::move(entry));
}

}  // namespace graft
