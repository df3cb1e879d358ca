// Window functions that tell where a row stands in its partition.

#include "graft/algebra/interfaces/window_function.h"
#include "graft/plugins/functions/windows/constants.h"
#include "graft/plugins/functions/windows/families.h"

namespace graft::functions {
namespace {

using Columns = std::span<const Column>;

// Asks `value_of(row, partition)` for each row in turn.
template <class T>
Column for_each_row(const WindowRows& rows, auto value_of) {
  auto result =
      new_column(std::same_as<T, double> ? TypeId::float64 : TypeId::integer, rows.size());
  T* out = result->allocate_data<T>(rows.size());
  for (const RowRange partition : rows.partitions) {
    for (uint32_t row = partition.begin; row < partition.end; ++row) {
      out[row] = static_cast<T>(value_of(row, partition));
    }
  }
  return result;
}

Column row_number(const WindowRows& rows, Columns /*arguments*/) {
  return for_each_row<int32_t>(rows,
                               [](uint32_t row, RowRange all) { return row - all.begin + 1; });
}

Column rank(const WindowRows& rows, Columns /*arguments*/) {
  return for_each_row<int32_t>(
      rows, [&](uint32_t row, RowRange all) { return rows.peers[row].begin - all.begin + 1; });
}

Column dense_rank(const WindowRows& rows, Columns /*arguments*/) {
  return for_each_row<int32_t>(rows, [&, seen = 0](uint32_t row, RowRange all) mutable {
    if (row == all.begin) seen = 0;
    return seen += row == rows.peers[row].begin ? 1 : 0;
  });
}

Column percent_rank(const WindowRows& rows, Columns /*arguments*/) {
  return for_each_row<double>(rows, [&](uint32_t row, RowRange all) {
    return static_cast<double>(rows.peers[row].begin - all.begin) / std::max(all.size() - 1, 1U);
  });
}

Column cume_dist(const WindowRows& rows, Columns /*arguments*/) {
  return for_each_row<double>(rows, [&](uint32_t row, RowRange all) {
    return static_cast<double>(rows.peers[row].end - all.begin) / all.size();
  });
}

// The first tiles take one row more each, until none is left over.
Column ntile(const WindowRows& rows, Columns arguments) {
  const auto tiles = static_cast<uint32_t>(constant_or(1, arguments, 0));
  return for_each_row<int32_t>(rows, [tiles](uint32_t row, RowRange all) {
    const uint32_t size = all.size() / tiles;
    const uint32_t larger = all.size() % tiles;
    const uint32_t position = row - all.begin;
    return 1 +
           (position < larger * (size + 1) ? position / (size + 1) : (position - larger) / size);
  });
}

Signature giving(DataType result, const Arguments& arguments) {
  return {.parameters = arguments.types(), .result = result, .never_null = true, .can_fail = false};
}

Resolve without_arguments(DataType result) {
  return fixed_signature({.result = result, .never_null = true, .can_fail = false});
}

// Spark lets the ranks have arguments, and ignores them.
Resolve with_any_arguments(DataType result) { return std::bind_front(giving, result); }

Signature resolve_ntile(const Arguments& arguments) {
  arguments.expect_count(0, 1);
  if (arguments.size() == 1) {
    if (!arguments.type(0).is(TypeId::integer)) arguments.reject(0, "INT");
    expect_positive_constant(arguments, 0);
  }
  return giving(TypeId::integer, arguments);
}

}  // namespace

void define_ranking(Module& module) {
  define_window(module, "row_number", without_arguments(TypeId::integer), {}, row_number);
  define_window(module, "rank", with_any_arguments(TypeId::integer), {}, rank);
  define_window(module, "dense_rank", with_any_arguments(TypeId::integer), {}, dense_rank);
  define_window(module, "percent_rank", with_any_arguments(TypeId::float64), {}, percent_rank);
  define_window(module, "cume_dist", without_arguments(TypeId::float64), {}, cume_dist);
  define_window(module, "ntile", resolve_ntile, {}, ntile);
}

}  // namespace graft::functions
