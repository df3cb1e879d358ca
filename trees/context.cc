#include "graft/trees/context.h"

#include <boost/core/demangle.hpp>

#include "graft/trees/error.h"

namespace graft {
namespace {

thread_local Context* current_context = nullptr;

}  // namespace

// The service provided last wins.
void* Context::lookup(const std::type_info& type) const {
  for (const Context* context = this; context; context = context->parent_) {
    for (auto entry = context->services_.rbegin(); entry != context->services_.rend(); ++entry) {
      if (*entry->first == type) return entry->second;
    }
  }
  return nullptr;
}

void Context::throw_missing(const std::type_info& type) {
  throw internal_error("A rule needs a " + boost::core::demangle(type.name()) +
                       ", and its context provides none.");
}

CurrentContext::CurrentContext(Context& context)
    : previous_(std::exchange(current_context, &context)) {}

CurrentContext::~CurrentContext() { current_context = previous_; }

Context* CurrentContext::find() { return current_context; }

}  // namespace graft
