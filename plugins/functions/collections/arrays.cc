// Functions that rearrange the elements of arrays.

#include "graft/plugins/functions/collections/arrays.h"

#include <random>

#include "graft/algebra/data/slots.h"
#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/call.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/interfaces/per_partition.h"
#include "graft/algebra/interfaces/prepared_function.h"
#include "graft/plugins/functions/collections/element_order.h"
#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/collections/signatures.h"

namespace graft::functions {
namespace {

using enum TypeId;

int64_t int_at(const Column& column, size_t row) { return column->slots<int32_t>()[row]; }

// The arrays in argument 0, with the rows of each one's elements put in another order.
Column reordered(Columns arguments, size_t rows,
                 absl::FunctionRef<void(size_t row, std::span<uint32_t> elements)> reorder) {
  const auto pick = [&](size_t row, Rows& out) {
    const size_t start = out.size();
    out.add(list_at(arguments[0], row));
    reorder(row, out.from(start));
    return true;
  };
  return lay_out(arguments, rows, pick).over(arguments[0]->type, elements_of(arguments[0]));
}

Signature resolve_sort(const Arguments& arguments) {
  arguments.expect_count(1, 2);
  std::vector parameters = {comparable(arguments, array_or_null(arguments, 0))};
  if (arguments.size() == 2) {
    if (!arguments.type(1).is(boolean) && !arguments.type(1).is(null)) {
      arguments.reject(1, "BOOLEAN");
    }
    parameters.emplace_back(boolean);
  }
  return {.parameters = parameters, .result = parameters[0], .can_fail = false};
}

Column sort(DataType, Columns arguments, size_t rows) {
  const ElementOrder order(elements_of(arguments[0]), elements_of(arguments[0]));
  return reordered(arguments, rows, [&](size_t row, std::span<uint32_t> elements) {
    order.sort(elements);
    if (arguments.size() > 1 && !arguments[1]->slots<bool>()[row]) std::ranges::reverse(elements);
  });
}

Signature resolve_shuffle(const Arguments& arguments) {
  arguments.expect_count(1, 2);
  array_argument(arguments, 0);
  if (arguments.size() == 2 && !(constant_value(arguments[1]) && arguments.type(1).is_integral())) {
    arguments.reject(1, "a constant integer");
  }
  return {.parameters = arguments.types(),
          .result = arguments.type(0),
          .can_fail = false,
          .deterministic = false};
}

KernelPtr bind_shuffle(const Binding& binding) {
  const uint64_t seed = binding.arguments.size() == 2
                            ? std::mt19937_64(constant_value(binding.arguments[1])->integer())()
                            : std::random_device()();
  return column_kernel([seed, generators = std::make_shared<PerPartition<std::mt19937_64>>()](
                           Columns arguments, size_t rows) {
    std::mt19937_64& generator = generators->get(
        [&](uint64_t partition) { return std::mt19937_64(seed_of_partition(seed, partition)); });
    return reordered(arguments, rows, [&](size_t, std::span<uint32_t> elements) {
      std::ranges::shuffle(elements, generator);
    });
  });
}

Signature resolve_slice(const Arguments& arguments) {
  arguments.expect_count(3);
  const DataType type = array_or_null(arguments, 0);
  return {.parameters = {type, arguments.as(1, integer), arguments.as(2, integer)}, .result = type};
}

// Other ranges over the same elements.
Column sliced(DataType type, Columns arguments, size_t rows) {
  const Column ranges = compute_each<ListRange>(type, arguments, rows, [&](size_t row) {
    const auto [offset, size] = list_at(arguments[0], row);
    const int64_t start = int_at(arguments[1], row);
    const int64_t length = int_at(arguments[2], row);
    if (start == 0) {
      throw Error("INVALID_PARAMETER_VALUE.START",
                  "A slice starts at 1, or back from -1, not at 0.");
    }
    if (length < 0) {
      throw Error("INVALID_PARAMETER_VALUE.LENGTH",
                  fmt::format("A slice cannot have the length {}.", length));
    }
    const int64_t first = start > 0 ? start - 1 : size + start;
    if (first < 0 || first >= size) return ListRange{};
    return ListRange{static_cast<uint32_t>(offset + first),
                     static_cast<uint32_t>(std::min(length, size - first))};
  });
  return with_elements(ranges, type, elements_of(arguments[0]));
}

Signature resolve_flatten(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = array_argument(arguments, 0);
  if (!type.element().is(array)) arguments.reject(0, "an array of arrays");
  return {.parameters = {type}, .result = type.element(), .gives_null = true, .can_fail = false};
}

Column flattened(DataType type, Columns arrays, size_t rows) {
  const Column& inner = elements_of(arrays[0]);
  const auto pick = [&](size_t row, Rows& out) {
    const auto [offset, size] = list_at(arrays[0], row);
    for (size_t i = offset; i < offset + size; ++i) {
      if (inner->is_null(i)) return false;
      out.add(list_at(inner, i));
    }
    return true;
  };
  return lay_out(arrays, rows, pick).over(type, elements_of(inner));
}

Signature resolve_compact(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = array_or_null(arguments, 0);
  return {.parameters = {type}, .result = type, .can_fail = false};
}

Column without_nulls(DataType type, Columns arrays, size_t rows) {
  const Column& elements = elements_of(arrays[0]);
  const auto pick = [&](size_t row, Rows& out) {
    const auto [offset, size] = list_at(arrays[0], row);
    for (size_t i = offset; i < offset + size; ++i) {
      if (!elements->is_null(i)) out.add(i);
    }
    return true;
  };
  return lay_out(arrays, rows, pick).over(type, elements);
}

// The new element is the last argument, and may be NULL.
Signature resolve_addition(const Arguments& arguments) {
  const bool has_position = arguments.function() == "array_insert";
  arguments.expect_count(has_position ? 3 : 2);
  const DataType element =
      meeting_type(arguments, array_argument(arguments, 0).element(),
                   arguments.type(arguments.size() - 1), "ARRAY_FUNCTION_DIFF_TYPES");
  std::vector parameters = {DataType::array(element), element};
  if (has_position) parameters.insert(parameters.begin() + 1, index_argument(arguments, 1));
  return {
      .parameters = parameters, .result = parameters[0], .strict = false, .can_fail = has_position};
}

Column appended(DataType, Columns arguments, size_t rows) {
  return joined_lists(std::array{arguments[0], singletons(arguments[1])}, rows);
}

Column prepended(DataType, Columns arguments, size_t rows) {
  return joined_lists(std::array{singletons(arguments[1]), arguments[0]}, rows);
}

// A position beyond either end pads the array with NULLs.
Column inserted(DataType type, Columns arguments, size_t rows) {
  const std::vector<Column> parts = pooled(std::array{arguments[0], singletons(arguments[2])});
  const auto pick = [&](size_t row, Rows& out) {
    const auto [offset, size] = list_at(parts[0], row);
    const int64_t position = int_at(arguments[1], row);
    if (position == 0) {
      throw Error("INVALID_INDEX_OF_ZERO", "Elements count from 1, or back from -1: none is 0.");
    }
    check_array_size(std::abs(position));
    const int64_t place = position > 0 ? position - 1 : size + position + 1;
    const auto before = static_cast<uint32_t>(std::clamp<int64_t>(place, 0, size));
    out.add(ListRange{offset, before});
    out.add_copies(no_row, std::max<int64_t>(place - size, 0));
    out.add(list_at(parts[1], row));
    out.add_copies(no_row, std::max<int64_t>(-place, 0));
    out.add(ListRange{offset + before, size - before});
    return true;
  };
  return lay_out(arguments.first(2), rows, pick).over(type, elements_of(parts[0]));
}

// The name of a column or a field, else the argument's place.
std::string zipped_name(const Expr& array, size_t place) {
  if (const auto* column = array.as(Attribute)) return column->name;
  if (const auto* field = array.as(GetField)) {
    return type_of(field->child).fields()[field->index].name;
  }
  if (const auto* use = array.as(Call); use && use->function.name == "[].field") {
    const auto fields = type_of(use->arguments[0]).element().fields();
    return fields[constant_value(use->arguments[1])->integer()].name;
  }
  return std::to_string(place);
}

// The fields' names go last, in one Literal.
Exprs with_field_names(const Arguments& arguments, Context&) {
  Exprs prepared;
  std::vector<Value> names;
  for (size_t i = 0; i < arguments.size(); ++i) {
    prepared.push_back(arguments[i]);
    names.emplace_back(zipped_name(arguments[i], i));
  }
  prepared.push_back(Literal(Value::of_parts(DataType::array(string), std::move(names))));
  return prepared;
}

Signature resolve_zip(const Arguments& arguments) {
  arguments.expect_count(1, Arguments::any_number);
  const auto& names = arguments.constant(arguments.size() - 1, array).parts();
  arguments.expect_count(names.size() + 1);
  std::vector<DataType> parameters = arguments.types();
  Schema fields;
  for (size_t i = 0; i < names.size(); ++i) {
    parameters[i] = array_or_null(arguments, i);
    fields.push_back({names[i].bytes(), parameters[i].element()});
  }
  return {.parameters = std::move(parameters),
          .result = DataType::array(DataType::structure(std::move(fields))),
          .can_fail = false};
}

Column zip(DataType type, Columns arguments, size_t rows) {
  auto [layout, fields] = zipped(arguments.first(arguments.size() - 1), rows);
  return with_elements(layout.lists, type,
                       records(type.element(), std::move(fields), layout.picked.size()));
}

Signature resolve_join(const Arguments& arguments) {
  return {.parameters = arguments.as({DataType::array(string), string, string}, 1),
          .result = string,
          .can_fail = false};
}

// NULLs are left out, unless a third argument stands in for them.
KernelPtr bind_join(const Binding& binding) {
  return builder_kernel(
      binding, Nulls::give_null, [](ColumnBuilder& out, Columns given, size_t row) {
        const auto [offset, size] = list_at(given[0], row);
        const ColumnData& elements = *elements_of(given[0]);
        fmt::memory_buffer text;
        bool is_first = true;
        for (size_t i = offset; i < offset + size; ++i) {
          if (elements.is_null(i) && given.size() < 3) continue;
          if (!std::exchange(is_first, false))
            text.append(given[1]->slots<StringRef>()[row].view());
          const StringRef part = elements.is_null(i) ? given[2]->slots<StringRef>()[row]
                                                     : slot_at<StringRef>(elements, i);
          text.append(part.view());
        }
        out.append_string({text.data(), text.size()});
      });
}

}  // namespace

Column reversed_arrays(Columns arrays, size_t rows) {
  return reordered(arrays, rows,
                   [](size_t, std::span<uint32_t> elements) { std::ranges::reverse(elements); });
}

Column sorted_arrays(const Column& arrays) {
  const Column& elements = elements_of(arrays);
  const ElementOrder order(elements, elements);
  return reordered({&arrays, 1}, arrays->size, [&](size_t, std::span<uint32_t> rows) {
    order.sort(rows);
    const auto is_null = [&](uint32_t i) { return elements->is_null(i); };
    std::ranges::rotate(rows, std::ranges::find_if_not(rows, is_null));
  });
}

Zipped zipped(Columns arrays, size_t rows) {
  std::vector<Rows> picks(arrays.size());
  Zipped result;
  result.layout = lay_out(arrays, rows, [&](size_t row, Rows& out) {
    uint32_t longest = 0;
    for (const Column& lists : arrays) longest = std::max(longest, list_at(lists, row).size);
    out.add_copies(row, longest);
    for (size_t i = 0; i < arrays.size(); ++i) {
      picks[i].add(list_at(arrays[i], row));
      picks[i].add_copies(no_row, longest - list_at(arrays[i], row).size);
    }
    return true;
  });
  for (size_t i = 0; i < arrays.size(); ++i) {
    result.elements.push_back(gather(elements_of(arrays[i]), picks[i]));
  }
  return result;
}

void define_arrays(Module& module) {
  define_function(module, {"sort_array"}, resolve_sort, whole_columns(sort));
  define_function(module, {"shuffle"}, resolve_shuffle, bind_shuffle);
  define_function(module, {"slice"}, resolve_slice, whole_columns(sliced));
  define_function(module, {"flatten"}, resolve_flatten, whole_columns(flattened));
  define_function(module, {"array_compact"}, resolve_compact, whole_columns(without_nulls));
  define_function(module, {"array_append"}, resolve_addition, whole_columns(appended));
  define_function(module, {"array_prepend"}, resolve_addition, whole_columns(prepended));
  define_function(module, {"array_insert"}, resolve_addition, whole_columns(inserted));
  define_prepared_function(module, {"arrays_zip"}, with_field_names, resolve_zip,
                           whole_columns(zip));
  define_function(module, {"array_join"}, resolve_join, bind_join);
}

}  // namespace graft::functions
