// Window functions that give the value of another row: lag, lead and nth_value.

#include "graft/algebra/interfaces/window_function.h"
#include "graft/plugins/functions/windows/constants.h"
#include "graft/plugins/functions/windows/families.h"

namespace graft::functions {
namespace {

using Columns = std::span<const Column>;

// The rows that an offset counts: all of them, or under IGNORE NULLS those that have a value.
class CountedRows {
 public:
  CountedRows(const ColumnData& values, bool ignore_nulls) {
    if (!ignore_nulls || !values.nulls) return;
    before_ = allocate<uint32_t>(values.size + 1);
    rows_ = allocate<uint32_t>(values.size);
    uint32_t count = 0;
    for (uint32_t row = 0; row < values.size; ++row) {
      before_[row] = count;
      if (!values.is_null(row)) rows_[count++] = row;
    }
    before_[static_cast<ptrdiff_t>(values.size)] = count;
  }

  // The nth of them in a range, from 1; or from its end, if n is negative.
  std::optional<uint32_t> nth(RowRange range, Int128 n) const {
    if (before_) range = {before_[range.begin], before_[range.end]};
    if (n > range.size() || -n > range.size()) return std::nullopt;
    const auto found = static_cast<uint32_t>(n > 0 ? range.begin + n - 1 : range.end + n);
    return rows_ ? rows_[found] : found;
  }

 private:
  std::shared_ptr<uint32_t[]> before_;  // for each row, how many come before it
  std::shared_ptr<uint32_t[]> rows_;
};

// For each row, the value at `source_of(row, partition)`; if there is none, the row's default.
Column gather(const WindowRows& rows, Columns arguments, auto source_of) {
  const Column& values = arguments[0];
  const bool has_defaults = arguments.size() > 2;
  const auto sources = allocate<uint32_t>(rows.size());
  for (const RowRange partition : rows.partitions) {
    for (uint32_t row = partition.begin; row < partition.end; ++row) {
      sources[row] = source_of(row, partition).value_or(rows.size() + (has_defaults ? row : 0));
    }
  }
  const Column defaults = has_defaults ? arguments[2] : repeat(Value::null(values->type), 1);
  return take(concatenate(std::array{values, defaults}), {sources.get(), rows.size()});
}

Column shift(int direction, const WindowRows& rows, Columns arguments) {
  const Int128 offset = Int128{direction} * constant_or(1, arguments, 1);
  if (offset == 0) return arguments[0];
  const CountedRows counted(*arguments[0], rows.ignore_nulls);
  return gather(rows, arguments, [&](uint32_t row, RowRange all) {
    return counted.nth(offset < 0 ? RowRange{all.begin, row} : RowRange{row + 1, all.end}, offset);
  });
}

Column nth_value(const WindowRows& rows, Columns arguments) {
  const int64_t n = constant_or(1, arguments, 1);
  const CountedRows counted(*arguments[0], rows.ignore_nulls);
  return gather(rows, arguments,
                [&](uint32_t row, RowRange) { return counted.nth(rows.frames[row], n); });
}

Signature giving_first(std::vector<DataType> parameters) {
  const DataType result = parameters[0];
  return {.parameters = std::move(parameters),
          .result = result,
          .strict = false,
          .gives_null = true,
          .can_fail = false};
}

Signature resolve_shift(const Arguments& arguments) {
  arguments.expect_count(1, 3);
  std::vector<DataType> parameters = arguments.types();
  if (arguments.size() > 1) expect_constant(arguments, 1);
  if (arguments.size() > 2) parameters[2] = arguments.as(2, parameters[0]);
  return giving_first(std::move(parameters));
}

Signature resolve_nth_value(const Arguments& arguments) {
  arguments.expect_count(2);
  expect_positive_constant(arguments, 1);
  return giving_first(arguments.types());
}

}  // namespace

void define_offsets(Module& module) {
  define_window(module, "lag", resolve_shift, {.can_ignore_nulls = true},
                std::bind_front(shift, -1));
  define_window(module, "lead", resolve_shift, {.can_ignore_nulls = true},
                std::bind_front(shift, 1));
  define_window(module, "nth_value", resolve_nth_value,
                {.reads_frame = true, .can_ignore_nulls = true}, nth_value);
}

}  // namespace graft::functions
