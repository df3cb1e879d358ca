#include "graft/trees/cases.h"

#include <optional>

#include "graft/trees/error.h"

namespace graft {

bool Case::apply(const Tree& tree, Context& context, void* result) const {
  std::optional<CurrentContext> current;
  if (CurrentContext::find() != &context) current.emplace(context);
  try {
    return match(tree, context, result);
  } catch (Error& error) {
    error.locate(tree.origin());
    throw;
  }
}

}  // namespace graft
