// typeof, raise_error and rand.

#include <atomic>
#include <random>

#include "graft/algebra/interfaces/kernel.h"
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

Signature resolve_rand(const Arguments& arguments) {
  arguments.expect_count(0, 1);
  if (arguments.size() == 1) {
    if (!arguments.type(0).is_integral() && !arguments.type(0).is(null)) {
      arguments.reject(0, "an integer");
    }
    if (!arguments[0].is(Literal)) {
      throw Error("SEED_EXPRESSION_IS_UNFOLDABLE", "The seed of `rand` must be a constant.");
    }
  }
  return {.parameters = arguments.types(),
          .result = float64,
          .strict = false,
          .never_null = true,
          .can_fail = false,
          .deterministic = false};
}

// Each batch takes the next seed, so the numbers repeat if the batches come in the same order.
KernelPtr bind_rand(const Binding& binding) {
  uint64_t seed = 0;
  if (binding.arguments.empty()) {
    std::random_device device;
    seed = std::uniform_int_distribution<uint64_t>()(device);
  } else if (const Value* given = constant_value(binding.arguments[0])) {
    seed = std::mt19937_64(given->integer())();
  }
  return column_kernel([next_seed = std::make_shared<std::atomic<uint64_t>>(seed)](
                           std::span<const Column>, size_t rows) {
    std::mt19937_64 generator(next_seed->fetch_add(1, std::memory_order_relaxed));
    auto result = new_column(float64, rows);
    for (double& slot : std::span(result->allocate_data<double>(rows), rows)) {
      slot = static_cast<double>(generator() >> 11) * 0x1p-53;
    }
    return result;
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
  define_function(module, {"rand", "random"}, resolve_rand, bind_rand);
}

}  // namespace graft::functions
