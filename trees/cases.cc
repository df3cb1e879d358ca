#include "graft/trees/cases.h"

#include "graft/trees/error.h"

namespace graft {

bool Case::apply(const Tree& tree, Context& context, void* result) const {
  const CurrentContext current(context);
  try {
    return match(tree, context, result);
  } catch (Error& error) {
    error.locate(tree.origin());
    throw;
  }
}

}  // namespace graft
