// typeof, raise_error, and the functions without arguments.

#include <numbers>
#include <numeric>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/algebra/interfaces/per_partition.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {
namespace {

using enum TypeId;

Signature resolve_typeof(const Arguments& arguments) {
  arguments.expect_count(1);
  return {.parameters = arguments.types(),
          .result = string,
          .strict = false,
          .never_null = true,
          .can_fail = false};
}

KernelPtr bind_typeof(const Binding& binding) {
  return column_kernel([name = Value(to_string(type_of(binding.arguments[0])))](
                           std::span<const Column>, size_t rows) { return repeat(name, rows); });
}

KernelPtr bind_raise_error(const Binding& binding) {
  return builder_kernel(binding, Nulls::passed_in, [](ColumnBuilder&, auto messages, size_t row) {
    const Value message = value_at(messages[0], row);
    throw Error("USER_RAISED_EXCEPTION", message.is_null() ? "null" : message.bytes());
  });
}

// As in Spark, the partition's number is above 33 bits that count its rows.
KernelPtr bind_increasing_id(const Binding& /*binding*/) {
  return column_kernel([next = std::make_shared<PerPartition<int64_t>>()](auto, size_t rows) {
    int64_t& first =
        next->get([](uint64_t partition) { return static_cast<int64_t>(partition << 33); });
    auto result = new_column(bigint, rows);
    auto* ids = result->allocate_data<int64_t>(rows);
    std::iota(ids, ids + rows, first);
    first += static_cast<int64_t>(rows);
    return result;
  });
}

void define_constant(Module& module, std::string_view name, const Value& value) {
  define_function(
      module, {name}, fixed_signature({.result = value.type(), .can_fail = false}),
      [value](const Binding&) {
        return column_kernel([value](auto, size_t rows) { return repeat(value, rows); });
      });
}

}  // namespace

void define_miscellany(Module& module) {
  define_function(module, {"typeof"}, resolve_typeof, bind_typeof);
  define_function(
      module, {"raise_error"},
      fixed_signature(
          {.parameters = {string}, .result = null, .strict = false, .gives_null = true}),
      bind_raise_error);
  define_function(module, {"monotonically_increasing_id"},
                  fixed_signature({.result = bigint, .can_fail = false, .deterministic = false}),
                  bind_increasing_id);
  define_constant(module, "spark_partition_id", 0);
  define_constant(module, "version", "4.1.2 graft");
  define_constant(module, "e", std::numbers::e);
  define_constant(module, "pi", std::numbers::pi);
}

}  // namespace graft::functions
