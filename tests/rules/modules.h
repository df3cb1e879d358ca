#pragma once

#include <absl/strings/str_join.h>

#include "graft/tests/trees/testing.h"

namespace toy {

// A rule that only has a name.
inline Rule idle(std::string name) { return {std::move(name), Cases<Tree, false>()}; }

// Lays out as "First[A B] Main[C A] Last[D]", with Main the default batch.
inline void declare_optimizer(Module& module) {
  module.phase("optimizer", {{"First", Strategy::once, {idle("A"), idle("B")}},
                             {"Main", Strategy::fixed_point, {idle("C"), idle("A")}, true},
                             {"Last", Strategy::once, {idle("D")}}});
}

inline Module optimizer() {
  Module module("optimizer");
  declare_optimizer(module);
  return module;
}

inline std::string layout(const Registry& registry, std::string_view phase = "optimizer") {
  const auto write_step = [](std::string* out, const Phase::Step& step) {
    *out += step.rule.name();
  };
  return absl::StrJoin(registry.require_phase(phase)->batches, " ",
                       [&](std::string* out, const Phase::Batch& batch) {
                         *out +=
                             batch.name + "[" + absl::StrJoin(batch.steps, " ", write_step) + "]";
                       });
}

}  // namespace toy
