// Functions that look into arrays and maps.

#include "graft/plugins/functions/collections/element_order.h"
#include "graft/plugins/functions/collections/signatures.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

using enum TypeId;

// The collection in argument 0 and the value in argument 1, in the type in which they are compared.
std::vector<DataType> search_parameters(const Arguments& arguments, DataType collection) {
  const bool is_map = collection.is(map);
  const DataType probe = comparable(
      arguments,
      meeting_type(arguments, is_map ? collection.key() : collection.element(), arguments.type(1),
                   is_map ? "MAP_FUNCTION_DIFF_TYPES" : "ARRAY_FUNCTION_DIFF_TYPES"));
  return {is_map ? DataType::map(probe, collection.value()) : DataType::array(probe), probe};
}

ElementOrder searching(Columns arguments) {
  const Column& lists = arguments[0];
  return {lists->type.is(map) ? keys_of(lists) : elements_of(lists), arguments[1]};
}

enum class Indexing : uint8_t { subscript, get, element_at, try_element_at };

template <Indexing Mode>
Signature resolve_element(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType type = arguments.type(0);
  if (type.is(map) && Mode != Indexing::get) {
    return {.parameters = Mode == Indexing::subscript
                              ? std::vector{type, arguments.as(1, type.key())}
                              : search_parameters(arguments, type),
            .result = type.value(),
            .gives_null = true,
            .can_fail = false};
  }
  if (!type.is(array))
    arguments.reject(0, Mode == Indexing::get ? "an array" : "an array or a map");
  if (arguments.type(1).is_numeric() && !arguments.type(1).is_integral()) {
    arguments.reject(1, "an integer");
  }
  return {.parameters = {type, arguments.as(1, integer)},
          .result = type.element(),
          .gives_null = true,
          .can_fail = Mode != Indexing::get};
}

Column map_value(Columns arguments, size_t rows) {
  const ElementOrder keys = searching(arguments);
  return pick_each(values_of(arguments[0]), arguments, rows,
                   [&](size_t row) { return keys.find(list_at(arguments[0], row), row); });
}

template <Indexing Mode>
Column array_element(Columns arguments, size_t rows) {
  return pick_each(elements_of(arguments[0]), arguments, rows, [&](size_t row) {
    const auto [offset, size] = list_at(arguments[0], row);
    const int64_t index = arguments[1]->slots<int32_t>()[row];
    int64_t position = index;
    if constexpr (Mode >= Indexing::element_at) {
      if (index == 0) {
        throw Error("INVALID_INDEX_OF_ZERO", "Elements count from 1, or back from -1: none is 0.");
      }
      position = index > 0 ? index - 1 : size + index;
    }
    if (position >= 0 && position < size) return static_cast<uint32_t>(offset + position);
    if (Mode == Indexing::try_element_at || Mode == Indexing::get) return no_row;
    throw Error(
        Mode == Indexing::subscript ? "INVALID_ARRAY_INDEX" : "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
        fmt::format("The index {} is outside an array of size {}.", index, size));
  });
}

template <Indexing Mode>
void define_element(Module& module, Names names) {
  define_function(module, names, resolve_element<Mode>, [](const Binding& binding) {
    return column_kernel(argument_type(binding, 0).is(map) ? map_value : array_element<Mode>);
  });
}

Signature resolve_field(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType type = arguments.type(0);
  if (!type.is(array) || !type.element().is(structure)) arguments.reject(0, "an array of structs");
  const auto field = static_cast<size_t>(arguments.constant(1, integer).integer());
  if (field >= type.element().fields().size()) arguments.reject(1, "the number of a field");
  return {.parameters = {type, integer},
          .result = DataType::array(type.element().fields()[field].type),
          .can_fail = false};
}

// One field of each record in each array.
KernelPtr bind_field(const Binding& binding) {
  const int64_t field = constant_value(binding.arguments[1])->integer();
  return column_kernel([type = binding.result, field](Columns arguments, size_t) {
    const Column lists = without_unused_elements(arguments[0]);
    const Column& records = elements_of(lists);
    return with_elements(lists, type, null_where(records->children[field], {&records, 1}));
  });
}

// An array over a column that the maps already have.
void define_map_part(Module& module, Names names, DataType (DataType::*type_of_part)() const,
                     const Column& (*part)(const Column&)) {
  const auto resolve = [type_of_part](const Arguments& arguments) {
    arguments.expect_count(1);
    const DataType type =
        arguments.type(0).is(null) ? DataType::map(null, null) : map_argument(arguments, 0);
    return Signature{
        .parameters = {type}, .result = DataType::array((type.*type_of_part)()), .can_fail = false};
  };
  define_function(module, names, resolve, [part](const Binding& binding) {
    return column_kernel([part, type = binding.result](Columns maps, size_t) {
      return with_elements(maps[0], type, part(maps[0]));
    });
  });
}

Signature resolve_size(const Arguments& arguments) {
  arguments.expect_count(1);
  const bool takes_map = arguments.type(0).is(map) && arguments.function() != "array_size";
  return {.parameters = {takes_map ? arguments.type(0) : array_or_null(arguments, 0)},
          .result = integer,
          .can_fail = false};
}

Column sizes(DataType type, Columns lists, size_t rows) {
  return compute_each<uint32_t>(type, lists, rows,
                                [&](size_t row) { return list_at(lists[0], row).size; });
}

Signature resolve_contains(const Arguments& arguments) {
  arguments.expect_count(2);
  if (arguments.type(0).is(null) || arguments.type(1).is(null)) arguments.reject_all("NULL_TYPE");
  const bool in_array = arguments.function() == "array_contains";
  const DataType type = in_array ? array_argument(arguments, 0) : map_argument(arguments, 0);
  return {.parameters = search_parameters(arguments, type),
          .result = boolean,
          .gives_null = in_array,
          .can_fail = false};
}

// As IN: a value that is not found could be one of the NULLs.
Column contains(DataType type, Columns arguments, size_t rows) {
  const ElementOrder order = searching(arguments);
  const ColumnData& elements = *elements_of(arguments[0]);
  return compute_each<bool>(type, arguments, rows, [&](size_t row) -> std::optional<bool> {
    const ListRange range = list_at(arguments[0], row);
    if (order.find(range, row) != no_row) return true;
    for (size_t i = 0; elements.nulls && i < range.size; ++i) {
      if (elements.is_null(range.offset + i)) return std::nullopt;
    }
    return false;
  });
}

Signature resolve_search(const Arguments& arguments) {
  arguments.expect_count(2);
  const auto parameters = search_parameters(arguments, array_argument(arguments, 0));
  return {.parameters = parameters,
          .result = arguments.function() == "array_position" ? bigint : parameters[0],
          .can_fail = false};
}

Column position(DataType type, Columns arguments, size_t rows) {
  const ElementOrder order = searching(arguments);
  return compute_each<int64_t>(type, arguments, rows, [&](size_t row) -> int64_t {
    const ListRange range = list_at(arguments[0], row);
    const uint32_t found = order.find(range, row);
    return found == no_row ? 0 : found - range.offset + 1;
  });
}

Column without_value(DataType type, Columns arguments, size_t rows) {
  const ElementOrder order = searching(arguments);
  const auto keep_others = [&](size_t row, Rows& out) {
    const auto [offset, size] = list_at(arguments[0], row);
    for (size_t i = offset; i < offset + size; ++i) {
      if (std::is_neq(order(i, row))) out.add(i);
    }
    return true;
  };
  return lay_out(arguments, rows, keep_others).over(type, elements_of(arguments[0]));
}

Signature resolve_extreme(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = comparable(arguments, array_or_null(arguments, 0));
  return {.parameters = {type}, .result = type.element(), .gives_null = true, .can_fail = false};
}

template <bool Greatest>
Column extreme(DataType, Columns lists, size_t rows) {
  const Column& elements = elements_of(lists[0]);
  const ElementOrder order(elements, elements);
  return pick_each(elements, lists, rows,
                   [&](size_t row) { return order.extreme(list_at(lists[0], row), Greatest); });
}

}  // namespace

void define_accessors(Module& module) {
  define_element<Indexing::subscript>(module, {"[]"});
  define_element<Indexing::get>(module, {"get"});
  define_element<Indexing::element_at>(module, {"element_at"});
  define_element<Indexing::try_element_at>(module, {"try_element_at"});
  define_function(module, {"[].field"}, resolve_field, bind_field);
  define_map_part(module, {"map_keys"}, &DataType::key, keys_of);
  define_map_part(module, {"map_values"}, &DataType::value, values_of);
  define_map_part(module, {"map_entries"}, &DataType::element, elements_of);
  define_function(module, {"size", "cardinality", "array_size"}, resolve_size,
                  whole_columns(sizes));
  define_function(module, {"array_contains", "map_contains_key"}, resolve_contains,
                  whole_columns(contains));
  define_function(module, {"array_position"}, resolve_search, whole_columns(position));
  define_function(module, {"array_remove"}, resolve_search, whole_columns(without_value));
  define_function(module, {"array_min"}, resolve_extreme, whole_columns(extreme<false>));
  define_function(module, {"array_max"}, resolve_extreme, whole_columns(extreme<true>));
}

}  // namespace graft::functions
