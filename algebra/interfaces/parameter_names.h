#pragma once

// Lets a function's arguments be given by name, as in `mask(card, digitChar => '#')`:
//
//   name_parameters(module, "mask", {{"str"}, {"upperChar", "X"}, {"lowerChar", "x"}, ...});

#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/data/value.h"
#include "graft/rules/module.h"

namespace graft {

struct ParameterName {
  std::string name;
  std::optional<Value> otherwise{};  // for a call that leaves it out
};

struct ParameterNames : Extension {
  static constexpr auto category = "parameter names";

  explicit ParameterNames(std::vector<ParameterName> list) : list(std::move(list)) {}
  std::vector<ParameterName> list;
};

inline void name_parameters(Module& module, std::string_view function,
                            std::vector<ParameterName> list) {
  module.provide(function, std::make_shared<ParameterNames>(std::move(list)));
}

}  // namespace graft
