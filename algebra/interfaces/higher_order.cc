#include "graft/algebra/interfaces/higher_order.h"

namespace graft {

void HigherOrderFunction::check_count(std::span<const Expr> arguments) const {
  const size_t most = definition_.values + definition_.lambdas;
  Arguments(name_, arguments).expect_count(most - definition_.optional, most);
}

Signature HigherOrderFunction::resolve(std::span<const Expr> arguments) const {
  check_count(arguments);
  return definition_.resolve({name_, arguments});
}

void define_higher_order(Module& module, Names names, const HigherOrder& definition) {
  for (const std::string_view name : names) {
    module.provide(name, std::make_shared<HigherOrderFunction>(name, definition));
  }
}

}  // namespace graft
