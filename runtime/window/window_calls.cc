#include "graft/runtime/window/window_calls.h"

#include "graft/algebra/algebra.h"
#include "graft/runtime/window/frame_aggregate.h"

namespace graft {
namespace {

FrameEdge bind_edge(const Expr& edge, FrameUnit unit, const Exprs& order, StoredValues& stored) {
  using Form = FrameEdge::Form;
  if (!edge) return {};
  if (unit == FrameUnit::rows) return {Form::rows, edge.as(Literal)->value.integer()};
  if (edge.is(CurrentRow)) return {Form::peers};
  const SortOrderNode& key = *order[0].as(SortOrder);
  return {.form = Form::value,
          .keys = stored.position_of(cast_to(key.child, type_of(edge))),
          .values = stored.position_of(edge),
          .order = {key.ascending, key.nulls_first}};
}

// An argument raises no error for a row that the FILTER leaves out.
Expr guarded(const Expr& argument, const Expr& filter) {
  if (!filter || !can_fail(argument)) return argument;
  return CaseWhen(Exprs{When(filter, argument)}, Literal(Value::null(type_of(argument))));
}

}  // namespace

BoundWindowCall::BoundWindowCall(const Ref<WindowCallKind>& call, const Exprs& order,
                                 StoredValues& stored, Context& context)
    : call_(call),
      function_(dynamic_cast<const WindowFunction*>(call->function.definition.get())),
      start_(bind_edge(call->start, call->unit, order, stored)),
      end_(bind_edge(call->end, call->unit, order, stored)) {
  if (!function_) {
    accumulator_ =
        bind_accumulator(AggregateCall(call->function, call->arguments, false, Expr()), context);
  }
  if (call->filter) filter_ = stored.position_of(call->filter);
  for (const Expr& argument : call->arguments) {
    if (const auto* literal = argument.as(Literal)) {
      arguments_.emplace_back(literal->value);
    } else {
      arguments_.emplace_back(stored.position_of(guarded(argument, call->filter)));
    }
  }
}

std::vector<Column> BoundWindowCall::arguments(std::span<const Column> columns, size_t rows) const {
  std::vector<Column> arguments;
  for (const auto& argument : arguments_) {
    const auto* constant = std::get_if<Value>(&argument);
    arguments.push_back(constant ? repeat(*constant, rows) : columns[std::get<size_t>(argument)]);
  }
  return arguments;
}

Column BoundWindowCall::finish(States states) const {
  try {
    return accumulator_->finish(states);
  } catch (Error& error) {
    error.locate(call_.origin());
    throw;
  }
}

Column BoundWindowCall::run(WindowRows rows, std::span<const Column> columns, Task& task) const {
  const std::vector<Column> values = arguments(columns, rows.size());
  std::shared_ptr<RowRange[]> frames;
  if (!function_ || function_->traits().reads_frame) {
    frames = allocate<RowRange>(rows.size());
    find_frames(start_, end_, rows, columns, {frames.get(), rows.size()});
    rows.frames = {frames.get(), rows.size()};
  }
  rows.ignore_nulls = call_->ignore_nulls;
  try {
    if (function_) return run_function(rows, values);
    return aggregate_frames(*accumulator_, values, filter_ ? columns[*filter_] : nullptr,
                            rows.frames, task);
  } catch (Error& error) {
    error.locate(call_.origin());
    throw;
  }
}

Column BoundWindowCall::run_function(const WindowRows& rows,
                                     std::span<const Column> arguments) const {
  Column result = function_->run(rows, arguments);
  if (result && result->size == rows.size() && result->type == type_of(call_)) return result;
  throw internal_error(fmt::format("The window function `{}` did not give one {} for each row.",
                                   call_->function.name, to_sql(type_of(call_))));
}

}  // namespace graft
