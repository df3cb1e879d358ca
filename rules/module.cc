#include "graft/rules/module.h"

namespace graft {

void Module::qualify_names(absl::FunctionRef<bool(const std::string&)> taken) {
  const auto qualified = [&](const std::string& name) {
    return taken(name) ? name_ + "." + name : name;
  };
  for (PlacedRule& placed : rules_)
    placed.rule = placed.rule.renamed(qualified(placed.rule.name()));
  for (PlacedBatch& placed : batches_) {
    placed.batch.name = qualified(placed.batch.name);
    for (Rule& rule : placed.batch.rules) rule = rule.renamed(qualified(rule.name()));
  }
}

}  // namespace graft
