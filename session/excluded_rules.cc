#include "graft/session/excluded_rules.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "graft/trees/error.h"

namespace graft {
namespace {

using Steps = std::vector<Phase::Step>;

Steps steps_in(const Registry& registry) {
  Steps steps;
  for (const std::string& name : registry.phase_names()) {
    const auto phase = registry.phase(name);
    if (!phase) continue;
    for (const Phase::Batch& batch : phase->batches) {
      steps.insert(steps.end(), batch.steps.begin(), batch.steps.end());
    }
  }
  return steps;
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

// A plugin's `module.Name` has one dot.
bool is_class_name(std::string_view name) { return std::ranges::count(name, '.') > 1; }

Error unknown_rule(const std::string& name, const Steps& steps) {
  const auto similar = std::ranges::find_if(steps, [&](const Phase::Step& step) {
    return absl::EqualsIgnoreCase(last_part(step.rule.name()), last_part(name));
  });
  return {"INVALID_CONF_VALUE.UNKNOWN_RULE",
          fmt::format("There is no rule {} to exclude. {}", name,
                      similar == steps.end()
                          ? "`graft rules` lists them; a plugin must be loaded first."
                          : fmt::format("Did you mean {}?", similar->rule.name()))};
}

}  // namespace

void check_excluded_rules(const std::vector<std::string>& names, const Registry& registry) {
  if (names.empty()) return;
  const Steps steps = steps_in(registry);
  for (const std::string& name : names) {
    const auto step =
        std::ranges::find(steps, name, [](const Phase::Step& one) { return one.rule.name(); });
    if (step == steps.end()) {
      if (!is_class_name(name)) throw unknown_rule(name, steps);
    } else if (step->rule.options().mandatory) {
      throw Error("INVALID_CONF_VALUE.MANDATORY_RULE",
                  fmt::format("The rule {} of module {} is mandatory, and cannot be excluded.",
                              name, step->module));
    }
  }
}

}  // namespace graft
