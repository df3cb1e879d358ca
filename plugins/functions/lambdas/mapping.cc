// Higher-order functions that apply a lambda to all the elements at once.

#include "graft/algebra/data/coercion.h"
#include "graft/plugins/functions/collections/arrays.h"
#include "graft/plugins/functions/collections/element_order.h"
#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/collections/maps.h"
#include "graft/plugins/functions/collections/signatures.h"
#include "graft/plugins/functions/lambdas/elements.h"

namespace graft::functions {
namespace {

using enum TypeId;

bool is_true(const Column& truths, size_t i) {
  return !truths->is_null(i) && truths->slots<int8_t>()[i] != 0;
}

std::vector<DataType> with_predicate(const Arguments& arguments) {
  if (!arguments.type(1).is(boolean) && !arguments.type(1).is(null)) {
    arguments.reject(1, "a lambda that gives a BOOLEAN");
  }
  return {arguments.type(0), boolean};
}

// An array of what the last argument gives.
Signature resolve_transform(const Arguments& arguments) {
  return {.parameters = arguments.types(),
          .result = DataType::array(arguments.type(arguments.size() - 1)),
          .can_fail = false};
}

Column transformed(DataType type, Columns arrays, BoundLambdas lambdas, size_t) {
  const Elements elements(arrays[0]);
  return with_elements(elements.lists, type, elements.apply(lambdas[0]));
}

Signature resolve_filter(const Arguments& arguments) {
  return {.parameters = with_predicate(arguments), .result = arguments.type(0), .can_fail = false};
}

Column filtered(DataType type, Columns lists, BoundLambdas lambdas, size_t rows) {
  const Elements elements(lists[0]);
  const Column kept = elements.apply(lambdas[0]);
  const auto pick = [&](size_t row, Rows& out) {
    const auto [offset, size] = list_at(elements.lists, row);
    for (size_t i = offset; i < offset + size; ++i) out.add_if(is_true(kept, i), i);
    return true;
  };
  return lay_out(lists, rows, pick).over(type, elements_of(elements.lists));
}

Signature resolve_test(const Arguments& arguments) {
  return {.parameters = with_predicate(arguments),
          .result = boolean,
          .gives_null = true,
          .can_fail = false};
}

template <bool Decisive>
bool decides(const Column& truths, size_t i) {
  return !truths->is_null(i) && is_true(truths, i) == Decisive;
}

// Tests the first element of each array, then the second of those that are still open, and so on.
// The elements that are never reached come out NULL.
template <bool Decisive>
Column test_in_turn(const Elements& elements, const BoundLambda& lambda) {
  const Column& lists = elements.lists;
  auto truths = new_column(boolean, elements.owners.size());
  auto* values = truths->allocate_data<int8_t>(truths->size);
  uint8_t* nulls = truths->allocate_nulls();
  std::fill_n(nulls, truths->size, 1);
  Rows next;
  for (size_t row = 0; row < lists->size; ++row) {
    if (list_at(lists, row).size > 0) next.add(list_at(lists, row).offset);
  }
  while (next.size() > 0) {
    const Rows tested = std::exchange(next, {});
    Rows owners;
    for (const uint32_t element : tested.from(0)) owners.add(elements.owners[element]);
    const Column found = lambda(std::array{gather(elements_of(lists), tested)}, owners.selection());
    for (size_t i = 0; i < tested.size(); ++i) {
      values[tested[i]] = is_true(found, i);
      nulls[tested[i]] = found->is_null(i);
      const auto [offset, size] = list_at(lists, owners[i]);
      if (!decides<Decisive>(found, i) && tested[i] + 1 < offset + size) next.add(tested[i] + 1);
    }
  }
  return truths;
}

// As OR for `exists`, and AND for `forall`: an element after the one that decides raises no error.
template <bool Decisive>
Column tested(DataType type, Columns arrays, BoundLambdas lambdas, size_t rows) {
  const Elements elements(arrays[0]);
  Column truths;
  try {
    truths = elements.apply(lambdas[0]);
  } catch (const Error&) {
    truths = test_in_turn<Decisive>(elements, lambdas[0]);
  }
  return compute_each<bool>(type, arrays, rows, [&](size_t row) -> std::optional<bool> {
    const auto [offset, size] = list_at(elements.lists, row);
    bool unknown = false;
    for (size_t i = offset; i < offset + size; ++i) {
      if (decides<Decisive>(truths, i)) return Decisive;
      unknown |= truths->is_null(i);
    }
    return unknown ? std::nullopt : std::optional(!Decisive);
  });
}

std::vector<LambdaShape> zip_shape(const Arguments& arguments) {
  return {{.parameters = {array_argument(arguments, 0).element(),
                          array_argument(arguments, 1).element()}}};
}

Column zipped_with(DataType type, Columns arrays, BoundLambdas lambdas, size_t rows) {
  const auto [layout, elements] = zipped(arrays, rows);
  return with_elements(layout.lists, type, lambdas[0](elements, layout.picked.selection()));
}

Signature resolve_keys(const Arguments& arguments) {
  const DataType key = map_key_type(arguments, arguments.type(1));
  return {.parameters = arguments.types(),
          .result = DataType::map(key, map_argument(arguments, 0).value())};
}

Column with_new_keys(DataType type, Columns maps, BoundLambdas lambdas, size_t) {
  const Elements entries(maps[0]);
  return make_maps(type, entries.lists, entries.apply(lambdas[0]), values_of(entries.lists));
}

Signature resolve_values(const Arguments& arguments) {
  return {.parameters = arguments.types(),
          .result = DataType::map(map_argument(arguments, 0).key(), arguments.type(1)),
          .can_fail = false};
}

Column with_entries(DataType type, const Column& lists, const Column& keys, const Column& values) {
  return with_elements(lists, type, records(type.element(), {keys, values}, values->size));
}

Column with_new_values(DataType type, Columns maps, BoundLambdas lambdas, size_t) {
  const Elements entries(maps[0]);
  return with_entries(type, entries.lists, keys_of(entries.lists), entries.apply(lambdas[0]));
}

DataType common_key(const Arguments& arguments) {
  const DataType left = map_argument(arguments, 0).key();
  const DataType right = map_argument(arguments, 1).key();
  const DataType key = common_type(left, right);
  if (!key || cast_can_fail(left, key) || cast_can_fail(right, key)) {
    arguments.reject_all("MAP_ZIP_WITH_DIFF_TYPES");
  }
  return key;
}

std::vector<LambdaShape> map_zip_shape(const Arguments& arguments) {
  const DataType key = common_key(arguments);
  return {{.parameters = {key, arguments.type(0).value(), arguments.type(1).value()}}};
}

Signature resolve_map_zip(const Arguments& arguments) {
  const DataType key = common_key(arguments);
  return {.parameters = {DataType::map(key, arguments.type(0).value()),
                         DataType::map(key, arguments.type(1).value()), arguments.type(2)},
          .result = DataType::map(key, arguments.type(2)),
          .can_fail = false};
}

// The keys of the first map, then those that only the second has.
Column maps_zipped_with(DataType type, Columns maps, BoundLambdas lambdas, size_t rows) {
  const Column left = without_unused_elements(maps[0]);
  const Column right = without_unused_elements(maps[1]);
  const Column all_keys = concatenate(std::array{keys_of(left), keys_of(right)});
  const auto shift = static_cast<uint32_t>(keys_of(left)->size);
  EqualElements equal(all_keys);
  Rows left_rows;
  Rows right_rows;
  Rows owners;
  const Layout layout = lay_out(maps, rows, [&](size_t row, Rows& out) {
    const ListRange first = list_at(left, row);
    const ListRange second = {shift + list_at(right, row).offset, list_at(right, row).size};
    equal.look_at(first, second);
    for (const auto [offset, size] : {first, second}) {
      for (uint32_t i = offset; i < offset + size; ++i) {
        if (!equal.is_first(i)) continue;
        const uint32_t match = equal.match_in_second(i);
        out.add(i);
        owners.add(row);
        left_rows.add(i < shift ? i : no_row);
        right_rows.add(match == no_row ? no_row : match - shift);
      }
    }
    return true;
  });
  const std::array parameters = {gather(all_keys, layout.picked),
                                 gather(values_of(left), left_rows),
                                 gather(values_of(right), right_rows)};
  return with_entries(type, layout.lists, parameters[0],
                      lambdas[0](parameters, owners.selection()));
}

}  // namespace

void define_mapping(Module& module) {
  const auto define = [&](Names names, size_t values, auto shapes, auto resolve, auto function) {
    define_higher_order(module, names,
                        {.values = values,
                         .shapes = shapes,
                         .resolve = resolve,
                         .bind = with_result_type(function)});
  };
  define({"transform"}, 1, indexed_element_shape, resolve_transform, transformed);
  define({"filter"}, 1, indexed_element_shape, resolve_filter, filtered);
  define({"exists"}, 1, element_shape, resolve_test, tested<true>);
  define({"forall"}, 1, element_shape, resolve_test, tested<false>);
  define({"zip_with"}, 2, zip_shape, resolve_transform, zipped_with);
  define({"map_filter"}, 1, entry_shape, resolve_filter, filtered);
  define({"transform_keys"}, 1, entry_shape, resolve_keys, with_new_keys);
  define({"transform_values"}, 1, entry_shape, resolve_values, with_new_values);
  define({"map_zip_with"}, 2, map_zip_shape, resolve_map_zip, maps_zipped_with);
}

}  // namespace graft::functions
