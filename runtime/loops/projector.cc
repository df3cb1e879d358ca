#include <cstring>
#include <optional>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/runtime/interpreter/evaluation.h"
#include "graft/runtime/loops/compiled_tier.h"
#include "graft/runtime/loops/loops.h"

namespace graft {

struct Projector::State {
  State(const Exprs& values, const Attributes& input, Context& context)
      : program(values, context), width(values.size()) {
    LoopSpec spec{LoopKind::project};
    Exprs left_out;
    for (size_t i = 0; i < width; ++i) {
      const Expr& value = values[i];
      if (value.is(InputColumn) || value.is(Literal)) continue;
      if (type_of(value).is_nested() || !deterministic(value) || spec.is_full()) {
        left_out.push_back(value);
      } else {
        spec.roots.push_back(value);
        compiled.emplace_back(i, type_of(value));
      }
    }
    tier.emplace(std::move(spec), left_out, input, context);
  }

  bool run_compiled(const LoopCall& call, Batch& result) const {
    absl::InlinedVector<std::shared_ptr<ColumnData>, 4> columns;
    absl::InlinedVector<void*, 8> outputs;
    for (const auto& [index, type] : compiled) {
      ColumnData& column = *columns.emplace_back(new_column(type, result.size));
      outputs.push_back(column.allocate_data<std::byte>(result.size * slot_size(type.storage())));
      outputs.push_back(column.allocate_nulls());
    }
    Arena arena;
    if (call(outputs.data(), arena) != result.size) return false;

    for (size_t k = 0; k < compiled.size(); ++k) {
      ColumnData& column = *columns[k];
      if (!std::memchr(column.nulls, 1, column.size)) column.nulls = nullptr;
      if (column.type.storage() == Storage::string) {
        column.share_strings(arena);
        for (const Column& read : call.columns) {
          if (read->type.storage() == Storage::string) column.share_strings(read);
        }
      }
      result.columns[compiled[k].first] = std::move(columns[k]);
    }
    return true;
  }

  interpreter::Program program;
  size_t width;
  std::vector<std::pair<size_t, DataType>> compiled;  // the loop's roots, among the values
  std::optional<CompiledTier> tier;
};

Projector::Projector(const Exprs& values, const Attributes& input, Context& context)
    : state_(std::make_shared<State>(bind_columns(values, input), input, context)) {}

Batch Projector::operator()(Task& task, const Batch& batch, Selection rows) const {
  State& state = *state_;
  Batch result{std::vector<Column>(state.width), rows.size};
  interpreter::Evaluation evaluation(state.program, batch);
  const auto call = state.tier->prepare(batch, rows);
  if (!call || !state.run_compiled(*call, result)) {
    state.tier->interpret(task, [&] {
      for (const auto& [i, type] : state.compiled) result.columns[i] = evaluation.result(i, rows);
    });
  }
  for (size_t i = 0; i < state.width; ++i) {
    if (!result.columns[i]) result.columns[i] = evaluation.result(i, rows);
  }
  return result;
}

}  // namespace graft
