// Higher-order functions in which each step needs the one before. All the arrays of a batch take
// their steps together, so that a lambda still sees many rows at a time.

#include "graft/plugins/functions/collections/arrays.h"
#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/collections/signatures.h"
#include "graft/plugins/functions/lambdas/elements.h"

namespace graft::functions {
namespace {

using enum TypeId;

bool differ_only_in_names(DataType a, DataType b) {
  if (!a.is_nested() || a.id() != b.id()) return a == b;
  if (!a.is(structure)) return differ_only_in_names(a.element(), b.element());
  return std::ranges::equal(a.fields(), b.fields(), differ_only_in_names, &Field::type,
                            &Field::type);
}

std::vector<LambdaShape> aggregate_shapes(const Arguments& arguments) {
  const DataType state = arguments.type(1);
  return {{.parameters = {state, array_argument(arguments, 0).element()}}, {.parameters = {state}}};
}

Signature resolve_aggregate(const Arguments& arguments) {
  std::vector<DataType> parameters = arguments.types();
  if (!differ_only_in_names(parameters[1], parameters[2])) {
    arguments.reject(2, "a lambda that gives " + to_sql(parameters[1]));
  }
  parameters[2] = parameters[1];
  return {
      .parameters = parameters, .result = parameters.back(), .gives_null = true, .can_fail = false};
}

// With the longest arrays first, those that still have elements are always a prefix.
Column aggregated(DataType, Columns values, BoundLambdas lambdas, size_t rows) {
  const Column& arrays = values[0];
  const auto length = [&](uint32_t row) { return list_at(arrays, row).size; };
  Rows order;
  for (size_t row = 0; row < rows; ++row) {
    if (!arrays->is_null(row)) order.add(row);
  }
  std::ranges::stable_sort(order.from(0), std::greater(), length);

  Column states = gather(values[1], order);
  std::vector<Column> finished;
  Rows next;
  for (uint32_t step = 0;; ++step) {
    size_t open = states->size;
    while (open > 0 && length(order[open - 1]) <= step) --open;
    if (open < states->size || open == 0) {
      finished.push_back(slice(states, open, states->size - open));
    }
    if (open == 0) break;
    next.shrink_to(0);
    for (size_t i = 0; i < open; ++i) next.add(list_at(arrays, order[i]).offset + step);
    states = lambdas[0](std::array{slice(states, 0, open), gather(elements_of(arrays), next)},
                        {order.selection().rows, open});
  }
  std::ranges::reverse(finished);
  Column results = concatenate(finished);
  if (lambdas.size() > 1) results = lambdas[1](std::array{results}, order.selection());

  Rows places;
  places.add_copies(no_row, rows);
  for (uint32_t i = 0; i < order.size(); ++i) places[order[i]] = i;
  return gather(results, places);
}

std::vector<LambdaShape> comparator_shape(const Arguments& arguments) {
  const DataType element = array_argument(arguments, 0).element();
  return {{.parameters = {element, element}}};
}

Signature resolve_sort(const Arguments& arguments) {
  const DataType type = array_argument(arguments, 0);
  const bool has_comparator = arguments.size() == 2;
  if (!has_comparator) comparable(arguments, type);
  if (has_comparator && !arguments.type(1).is(integer)) {
    arguments.reject_all("UNEXPECTED_RETURN_TYPE");
  }
  return {.parameters = arguments.types(), .result = type, .can_fail = has_comparator};
}

// Two sorted runs, side by side, that are being made one. These are places in a Layout's picks.
struct Merge {
  uint32_t row;
  uint32_t left;
  uint32_t middle;
  uint32_t right;
  uint32_t end;

  uint32_t next_place() const { return left + right - middle; }
};

// Each round makes one comparison for every merge that is not done.
void run_merges(std::vector<Merge> merges, const Column& elements, const BoundLambda& comparator,
                Rows& order) {
  Rows before;
  for (const uint32_t element : order.from(0)) before.add(element);
  while (!merges.empty()) {
    Rows rights;
    Rows lefts;
    Rows owners;
    for (const Merge& merge : merges) {
      rights.add(before[merge.right]);
      lefts.add(before[merge.left]);
      owners.add(merge.row);
    }
    const Column signs = comparator(std::array{gather(elements, rights), gather(elements, lefts)},
                                    owners.selection());
    size_t open = 0;
    for (size_t i = 0; i < merges.size(); ++i) {
      if (signs->is_null(i)) {
        throw Error("COMPARATOR_RETURNS_NULL", "The comparator of array_sort gave NULL.");
      }
      Merge merge = merges[i];
      const auto take = [&](uint32_t& side) {
        order[merge.next_place()] = before[side];
        ++side;
      };
      take(signs->slots<int32_t>()[i] < 0 ? merge.right : merge.left);
      while (merge.right == merge.end && merge.left < merge.middle) take(merge.left);
      if (merge.left < merge.middle) merges[open++] = merge;
    }
    merges.resize(open);
  }
}

// A stable merge sort, from the bottom up.
Column sorted(DataType type, Columns arrays, BoundLambdas lambdas, size_t rows) {
  if (lambdas.empty()) return sorted_arrays(arrays[0]);
  Layout layout = lay_out(arrays, rows, [&](size_t row, Rows& out) {
    out.add(list_at(arrays[0], row));
    return true;
  });
  for (size_t width = 1;; width *= 2) {
    std::vector<Merge> merges;
    for (uint32_t row = 0; row < rows; ++row) {
      const auto [offset, size] = list_at(layout.lists, row);
      for (size_t start = 0; start + width < size; start += 2 * width) {
        const auto middle = static_cast<uint32_t>(offset + start + width);
        const auto end = static_cast<uint32_t>(offset + std::min<size_t>(start + 2 * width, size));
        merges.push_back({row, static_cast<uint32_t>(offset + start), middle, middle, end});
      }
    }
    if (merges.empty()) return layout.over(type, elements_of(arrays[0]));
    run_merges(std::move(merges), elements_of(arrays[0]), lambdas[0], layout.picked);
  }
}

}  // namespace

void define_stepping(Module& module) {
  define_higher_order(module, {"aggregate", "reduce"},
                      {.values = 2,
                       .lambdas = 2,
                       .optional = 1,
                       .shapes = aggregate_shapes,
                       .resolve = resolve_aggregate,
                       .bind = with_result_type(aggregated)});
  define_higher_order(module, {"array_sort"},
                      {.optional = 1,
                       .shapes = comparator_shape,
                       .resolve = resolve_sort,
                       .bind = with_result_type(sorted)});
}

}  // namespace graft::functions
