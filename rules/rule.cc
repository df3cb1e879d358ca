#include "graft/rules/rule.h"

#include <boost/core/demangle.hpp>

#include "graft/trees/error.h"

namespace graft {

Rule Rule::renamed(std::string name) const {
  Rule copy = *this;
  copy.name_ = std::move(name);
  return copy;
}

Tree Rule::rewrite(const Tree& tree, Context& context, TransformOptions options) const {
  if (!returns_trees_) throw_wrong_result();
  options.order = options_.order;
  options.scope = options_.scope;
  return transform(tree, *cases_, context, options);
}

void Rule::throw_wrong_result() const {
  throw internal_error("The rule " + name_ + " returns " +
                       boost::core::demangle(result_type_->name()) +
                       ", but was asked for another type.");
}

}  // namespace graft
