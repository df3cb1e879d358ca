// Arrays as sets. A result keeps the order in which its elements first come.

#include "graft/plugins/functions/collections/element_order.h"
#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/collections/signatures.h"

namespace graft::functions {
namespace {

Signature resolve_distinct(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = comparable(arguments, array_or_null(arguments, 0));
  return {.parameters = {type}, .result = type, .can_fail = false};
}

Signature resolve_two_sets(const Arguments& arguments) {
  constexpr std::string_view mismatch = "BINARY_ARRAY_DIFF_TYPES";
  arguments.expect_count(2);
  if (!arguments.type(0).is(TypeId::array) || !arguments.type(1).is(TypeId::array)) {
    arguments.reject_all(mismatch);
  }
  const DataType type = comparable(
      arguments, meeting_type(arguments, arguments.type(0), arguments.type(1), mismatch));
  const bool tests = arguments.function() == "arrays_overlap";
  return {.parameters = {type, type},
          .result = tests ? TypeId::boolean : type,
          .gives_null = tests,
          .can_fail = false};
}

enum class Keep : uint8_t { all, matched, unmatched };

// The distinct elements of the first array, by whether the last one has them.
template <Keep Kept>
Column distinct(DataType type, Columns arrays, size_t rows) {
  const std::vector<Column> sides = Kept == Keep::all ? std::vector{arrays[0]} : pooled(arrays);
  EqualElements equal(elements_of(sides[0]));
  const auto pick = [&](size_t row, Rows& out) {
    const ListRange range = list_at(sides[0], row);
    equal.look_at(range, Kept == Keep::all ? ListRange{} : list_at(sides.back(), row));
    for (uint32_t i = range.offset; i < range.offset + range.size; ++i) {
      const bool matched = equal.match_in_second(i) != no_row;
      if (equal.is_first(i) && matched == (Kept == Keep::matched)) out.add(i);
    }
    return true;
  };
  return lay_out(arrays, rows, pick).over(type, elements_of(sides[0]));
}

Column united(DataType type, Columns arrays, size_t rows) {
  const Column all = joined_lists(arrays, rows);
  return distinct<Keep::all>(type, {&all, 1}, rows);
}

// A NULL could be any element of the other array, if that has one.
Column overlap(DataType type, Columns arrays, size_t rows) {
  const std::vector<Column> sides = pooled(arrays);
  const Column& elements = elements_of(sides[0]);
  EqualElements equal(elements);
  return compute_each<bool>(type, arrays, rows, [&](size_t row) -> std::optional<bool> {
    const ListRange left = list_at(sides[0], row);
    const ListRange right = list_at(sides[1], row);
    if (left.size == 0 || right.size == 0) return false;
    equal.look_at(left, right);
    bool has_null = false;
    for (uint32_t i = left.offset; i < left.offset + left.size; ++i) {
      if (!elements->is_null(i) && equal.match_in_second(i) != no_row) return true;
      has_null |= elements->is_null(i);
    }
    for (size_t i = 0; i < right.size; ++i) has_null |= elements->is_null(right.offset + i);
    return has_null ? std::nullopt : std::optional(false);
  });
}

}  // namespace

void define_sets(Module& module) {
  define_function(module, {"array_distinct"}, resolve_distinct, whole_columns(distinct<Keep::all>));
  define_function(module, {"array_union"}, resolve_two_sets, whole_columns(united));
  define_function(module, {"array_intersect"}, resolve_two_sets,
                  whole_columns(distinct<Keep::matched>));
  define_function(module, {"array_except"}, resolve_two_sets,
                  whole_columns(distinct<Keep::unmatched>));
  define_function(module, {"arrays_overlap"}, resolve_two_sets, whole_columns(overlap));
}

}  // namespace graft::functions
