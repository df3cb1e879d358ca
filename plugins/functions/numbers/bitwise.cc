#include <functional>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <class Operation, class... T>
struct Bitwise {
  using Result = std::common_type_t<T...>;
  Status operator()(Result& out, T... x) const {
    out = static_cast<Result>(Operation{}(x...));
    return Status::ok;
  }
};

namespace {

Signature resolve_bitwise(const Arguments& arguments) {
  arguments.expect_count(arguments.function() == "~" ? 1 : 2);
  DataType type = common_type(arguments.types());
  if (!type) arguments.reject_all("BINARY_OP_DIFF_TYPES");
  if (type.is(TypeId::null)) type = TypeId::integer;
  if (!type.is_integral()) arguments.reject_all("BINARY_OP_WRONG_TYPE");
  return {.parameters = std::vector(arguments.size(), type), .result = type, .can_fail = false};
}

template <class Operation>
KernelPtr bind_binary(const Binding& binding) {
  return with_integer(binding.result,
                      [&]<class T>(T) { return kernel_of<Bitwise<Operation, T, T>>(binding); });
}

KernelPtr bind_complement(const Binding& binding) {
  return with_integer(binding.result,
                      [&]<class T>(T) { return kernel_of<Bitwise<std::bit_not<>, T>>(binding); });
}

}  // namespace

void define_bitwise(Module& module) {
  define_function(module, {"&"}, resolve_bitwise, bind_binary<std::bit_and<>>);
  define_function(module, {"|"}, resolve_bitwise, bind_binary<std::bit_or<>>);
  define_function(module, {"^"}, resolve_bitwise, bind_binary<std::bit_xor<>>);
  define_function(module, {"~"}, resolve_bitwise, bind_complement);
}

}  // namespace graft::functions
