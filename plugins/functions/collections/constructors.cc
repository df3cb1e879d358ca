// array, map and named_struct.

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {
namespace {

Signature constructor(std::vector<DataType> parameters, DataType result, bool can_fail = false) {
  return {.parameters = std::move(parameters),
          .result = result,
          .strict = false,
          .never_null = true,
          .can_fail = can_fail};
}

Signature resolve_array(const Arguments& arguments) {
  const DataType element = arguments.common();
  return constructor(std::vector(arguments.size(), element), DataType::array(element));
}

KernelPtr bind_array(const Binding& binding) {
  return builder_kernel(binding, Nulls::passed_in, [](ColumnBuilder& out, auto values, size_t row) {
    for (const Column& value : values) out.child(0).append(*value, row);
    out.close_row();
  });
}

void expect_pairs(const Arguments& arguments) {
  if (arguments.size() % 2 == 0) return;
  throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
              fmt::format("`{}` takes an even number of arguments, not {}.", arguments.function(),
                          arguments.size()));
}

Signature resolve_map(const Arguments& arguments) {
  expect_pairs(arguments);
  const DataType key = arguments.common(0, 2);
  const DataType value = arguments.common(1, 2);
  if (!key.is_orderable()) arguments.reject_all("INVALID_MAP_KEY_TYPE");
  std::vector<DataType> parameters;
  for (size_t i = 0; i < arguments.size(); ++i) parameters.push_back(i % 2 == 0 ? key : value);
  const bool can_fail = arguments.size() > 2 || (arguments.size() == 2 && nullable(arguments[0]));
  return constructor(std::move(parameters), DataType::map(key, value), can_fail);
}

void check_keys(std::span<const Column> arguments, size_t row) {
  absl::InlinedVector<const Column*, 16> keys;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    if (arguments[i]->is_null(row)) throw Error("NULL_MAP_KEY", "A map's key cannot be NULL.");
    keys.push_back(&arguments[i]);
  }
  const auto less = [row](const Column* a, const Column* b) {
    return std::is_lt(compare_rows(**a, row, **b, row));
  };
  std::ranges::sort(keys, less);
  const auto* repeated = std::ranges::adjacent_find(keys, std::not_fn(less));
  if (repeated == keys.end()) return;
  throw Error("DUPLICATED_MAP_KEY", fmt::format("The key {} comes twice in one map.",
                                                describe(value_at(**repeated, row))));
}

KernelPtr bind_map(const Binding& binding) {
  return builder_kernel(binding, Nulls::passed_in, [](ColumnBuilder& out, auto pairs, size_t row) {
    check_keys(pairs, row);
    ColumnBuilder& entries = out.child(0);
    for (size_t i = 0; i < pairs.size(); i += 2) {
      entries.child(0).append(*pairs[i], row);
      entries.child(1).append(*pairs[i + 1], row);
      entries.close_row();
    }
    out.close_row();
  });
}

Signature resolve_named_struct(const Arguments& arguments) {
  expect_pairs(arguments);
  std::vector<Field> fields;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    const Value* name = constant_value(arguments[i]);
    if (!name || !name->type().is(TypeId::string)) {
      throw Error("DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
                  fmt::format("Argument {} of `named_struct` must be a constant string.", i + 1));
    }
    fields.push_back({name->bytes(), arguments.type(i + 1)});
  }
  return constructor(arguments.types(), DataType::structure(std::move(fields)));
}

KernelPtr bind_named_struct(const Binding& binding) {
  return column_kernel([type = binding.result](std::span<const Column> pairs, size_t rows) {
    auto result = new_column(type, rows);
    for (size_t i = 1; i < pairs.size(); i += 2) result->children.push_back(pairs[i]);
    return result;
  });
}

}  // namespace

void define_constructors(Module& module) {
  define_function(module, {"array"}, resolve_array, bind_array);
  define_function(module, {"map"}, resolve_map, bind_map);
  define_function(module, {"named_struct"}, resolve_named_struct, bind_named_struct);
}

}  // namespace graft::functions
