#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graft/rules/module.h"
#include "graft/rules/phase.h"

namespace graft {

// The modules of one session, and what they add up to. The order in which they arrive changes
// nothing. Safe to use from several threads.
class Registry {
 public:
  Registry();
  ~Registry();

  // Notes the modules in a folder that have a manifest. Each is loaded when first needed.
  void discover(const std::filesystem::path& folder);
  // A rule or batch with the name of a discovered module's becomes `module.Name`. Throws, and adds
  // nothing, if the module claims any other name that is taken.
  void add(Module module);

  // Null if no module defines the phase. Throws if a placement cannot be met.
  std::shared_ptr<const Phase> phase(std::string_view name) const;
  // Like phase(), but throws where that gives null.
  std::shared_ptr<const Phase> require_phase(std::string_view name) const;
  std::vector<std::string> phase_names() const { return names_in("phase"); }

  // Null if there is none: `registry.find<DataSource>("csv")`.
  template <class T>
  std::shared_ptr<const T> find(std::string_view name) const {
    return std::static_pointer_cast<const T>(find_in(T::category, name));
  }
  // Sorted, in lower case. Loads nothing.
  template <class T>
  std::vector<std::string> names() const {
    return names_in(T::category);
  }

 private:
  std::shared_ptr<const Extension> find_in(std::string_view category, std::string_view name) const;
  std::vector<std::string> names_in(std::string_view category) const;

  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graft
