#include "graft/algebra/interfaces/kernel.h"
#include "graft/algebra/user_types/keys.h"
#include "graft/analyzer/user_types/user_types.h"

namespace graft::analyzer {
namespace {

// It refuses a type with no key, so that a saved plan does not run without the type's plugin.
Signature resolve_key(const Arguments& arguments) {
  arguments.expect_count(1);
  if (!has_own_order(arguments.type(0))) arguments.reject(0, "a user-defined type with a key");
  return {
      .parameters = arguments.types(), .result = key_type(arguments.type(0)), .can_fail = false};
}

Signature resolve_not_null(const Arguments& arguments) {
  arguments.expect_count(1);
  return {.parameters = arguments.types(),
          .result = arguments.type(0),
          .strict = false,
          .never_null = true,
          .can_fail = false};
}

}  // namespace

void define_key_functions(Module& module) {
  define_function(module, {key_function}, resolve_key, [](const Binding&) {
    return column_kernel([](std::span<const Column> x, size_t) { return key_column(x[0]); });
  });
  define_function(module, {not_null_function}, resolve_not_null, [](const Binding&) {
    return column_kernel([](std::span<const Column> x, size_t) { return x[0]; });
  });
}

}  // namespace graft::analyzer
