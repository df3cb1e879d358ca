#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <utility>

#include "graft/rules/registry.h"
#include "graft/trees/context.h"
#include "graft/trees/field.h"

namespace graft {

// For a read_field(): the extension that a saved name stands for.
template <std::derived_from<Extension> T>
std::shared_ptr<const T> find_extension(const FieldReader& in, const std::string& name) {
  auto found = in.context().get<const Registry>().find<T>(name);
  if (!found) {
    in.fail(std::string("no module provides the ") + T::category + " `" + name +
            "`; load the plugin that does");
  }
  return found;
}

// A field for what must not or cannot be written out: a lambda, native data, a credential. It
// prints and is saved as the name under which a module provides it, and loading looks that name up.
template <std::derived_from<Extension> T>
struct Handle {
  std::string name;
  std::shared_ptr<const T> target;

  const T* operator->() const { return target.get(); }
  bool operator==(const Handle&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const Handle& handle) {
    return State::combine(std::move(state), handle.name);
  }

  friend const std::string& to_string(const Handle& handle) { return handle.name; }
  friend void read_field(FieldReader& in, Handle& handle) {
    handle = {in.text(), find_extension<T>(in, in.text())};
  }
};

}  // namespace graft
