// Functions that look into arrays and maps.

#include <optional>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/collections/lists.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

using enum TypeId;

// The row of `elements`, within a range, that equals a row of `wanted`.
std::optional<size_t> find_in(const Column& elements, ListRange range, const Column& wanted,
                              size_t row) {
  for (size_t i = range.offset; i < range.offset + range.size; ++i) {
    if (std::is_eq(compare_rows(*elements, i, *wanted, row))) return i;
  }
  return std::nullopt;
}

// The type in which argument 1 is compared with a collection's elements or keys.
DataType probe_type(const Arguments& arguments, DataType stored) {
  const DataType probe = arguments.type(1);
  const bool mixes_text = stored.is(string) != probe.is(string) && !probe.is(null);
  const DataType type = mixes_text ? DataType() : common_type(stored, probe);
  if (!type)
    arguments.reject_all(arguments.type(0).is(map) ? "MAP_FUNCTION_DIFF_TYPES"
                                                   : "ARRAY_FUNCTION_DIFF_TYPES");
  arguments.as_orderable(1);
  return type;
}

enum class Indexing : uint8_t { subscript, element_at, try_element_at };

Signature resolve_element(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType type = arguments.type(0);
  const bool subscript = arguments.function() == "[]";
  if (type.is(map)) {
    const DataType key =
        subscript ? arguments.as(1, type.key()) : probe_type(arguments, type.key());
    return {.parameters = {DataType::map(key, type.value()), key},
            .result = type.value(),
            .gives_null = true,
            .can_fail = false};
  }
  if (!type.is(array)) arguments.reject(0, "an array or a map");
  if (arguments.type(1).is_numeric() && !arguments.type(1).is_integral()) {
    arguments.reject(1, "an integer");
  }
  return {
      .parameters = {type, arguments.as(1, integer)}, .result = type.element(), .gives_null = true};
}

void append_map_value(ColumnBuilder& out, std::span<const Column> arguments, size_t row) {
  const std::vector<Column>& entries = arguments[0]->children[0]->children;
  if (const auto found = find_in(entries[0], list_at(arguments[0], row), arguments[1], row)) {
    out.append(*entries[1], *found);
  } else {
    out.append_null();
  }
}

template <Indexing Mode>
void append_element(ColumnBuilder& out, std::span<const Column> arguments, size_t row) {
  const auto [offset, size] = list_at(arguments[0], row);
  const int64_t index = arguments[1]->slots<int32_t>()[row];
  int64_t position = index;
  if constexpr (Mode != Indexing::subscript) {
    if (index == 0) {
      throw Error("INVALID_INDEX_OF_ZERO", "Elements count from 1, or back from -1: none is 0.");
    }
    position = index > 0 ? index - 1 : size + index;
  }
  if (position >= 0 && position < size) {
    out.append(*arguments[0]->children[0], offset + position);
  } else if (Mode == Indexing::try_element_at) {
    out.append_null();
  } else {
    throw Error(
        Mode == Indexing::subscript ? "INVALID_ARRAY_INDEX" : "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
        fmt::format("The index {} is outside an array of size {}.", index, size));
  }
}

template <Indexing Mode>
KernelPtr bind_element(const Binding& binding) {
  return builder_kernel(
      binding, Nulls::give_null,
      argument_type(binding, 0).is(map) ? append_map_value : append_element<Mode>);
}

// One field of each record in each list. A map is a list of records too.
KernelPtr bind_field(const Binding& binding, size_t field) {
  return column_kernel([type = binding.result, field](std::span<const Column> lists, size_t) {
    const Column& records = lists[0]->children[0];
    return with_elements(lists[0], type, null_where(records->children[field], {&records, 1}));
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

void define_map_part(Module& module, Names names, size_t field) {
  const auto resolve = [field](const Arguments& arguments) {
    arguments.expect_count(1);
    const DataType type = arguments.type(0);
    if (!type.is(map)) arguments.reject(0, "a map");
    return Signature{.parameters = {type},
                     .result = DataType::array(type.element().fields()[field].type),
                     .can_fail = false};
  };
  define_function(module, names, resolve,
                  [field](const Binding& binding) { return bind_field(binding, field); });
}

Signature resolve_size(const Arguments& arguments) {
  arguments.expect_count(1);
  DataType type = arguments.type(0);
  if (type.is(null)) type = DataType::array(null);
  if (type.storage() != Storage::list) arguments.reject(0, "an array or a map");
  return {.parameters = {type}, .result = integer, .can_fail = false};
}

Column sizes(std::span<const Column> lists, size_t rows) {
  auto result = new_column(integer, rows);
  auto* slots = result->allocate_data<uint32_t>(rows);
  for (size_t row = 0; row < rows; ++row) slots[row] = list_at(lists[0], row).size;
  return null_where(result, lists);
}

Signature resolve_array_contains(const Arguments& arguments) {
  arguments.expect_count(2);
  if (arguments.type(0).is(null) || arguments.type(1).is(null)) arguments.reject_all("NULL_TYPE");
  if (!arguments.type(0).is(array)) arguments.reject(0, "an array");
  const DataType element = probe_type(arguments, arguments.type(0).element());
  return {.parameters = {DataType::array(element), element},
          .result = boolean,
          .gives_null = true,
          .can_fail = false};
}

// As IN: a value that is not found could be one of the NULLs.
void array_contains(ColumnBuilder& out, std::span<const Column> arguments, size_t row) {
  const Column& elements = arguments[0]->children[0];
  const ListRange range = list_at(arguments[0], row);
  const bool found = find_in(elements, range, arguments[1], row).has_value();
  for (size_t i = 0; !found && elements->nulls && i < range.size; ++i) {
    if (elements->is_null(range.offset + i)) return out.append_null();
  }
  out.append_slot(&found);
}

}  // namespace

void define_accessors(Module& module) {
  define_function(module, {"[]"}, resolve_element, bind_element<Indexing::subscript>);
  define_function(module, {"element_at"}, resolve_element, bind_element<Indexing::element_at>);
  define_function(module, {"try_element_at"}, resolve_element,
                  bind_element<Indexing::try_element_at>);
  define_function(module, {"[].field"}, resolve_field, [](const Binding& binding) {
    return bind_field(binding, constant_value(binding.arguments[1])->integer());
  });
  define_map_part(module, {"map_keys"}, 0);
  define_map_part(module, {"map_values"}, 1);
  define_function(module, {"size", "cardinality"}, resolve_size,
                  [](const Binding&) { return column_kernel(sizes); });
  define_function(module, {"array_contains"}, resolve_array_contains, [](const Binding& binding) {
    return builder_kernel(binding, Nulls::give_null, array_contains);
  });
}

}  // namespace graft::functions
