#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "graft/tools/cli/commands.h"

namespace graft::cli {

bool list_rules(const Session& session, Output& out) {
  // The order in which a statement meets them. Phases that plugins define come last.
  constexpr std::array order{phases::statements, phases::analysis,  phases::optimization,
                             phases::planning,   phases::execution, phases::codegen};
  std::vector<std::string> names = session.registry().phase_names();
  std::ranges::stable_sort(names, {},
                           [&](const std::string& name) { return std::ranges::find(order, name); });

  for (const std::string& name : names) {
    const auto phase = session.registry().require_phase(name);
    out.text += phase->name + '\n';
    for (const Phase::Batch& batch : phase->batches) {
      const std::string title = fmt::format("{} ({})", batch.name, to_string(batch.strategy));
      out.text += fmt::format("  {:<48} {}\n", title, batch.module);
      for (const auto& [rule, module] : batch.steps) {
        out.text += fmt::format("    {:<46} {}{}\n", rule.name(), module,
                                rule.options().mandatory ? ", mandatory" : "");
      }
    }
  }
  return true;
}

}  // namespace graft::cli
