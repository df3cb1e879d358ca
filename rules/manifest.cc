#include "graft/rules/manifest.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "graft/rules/loader.h"
#include "graft/rules/placement.h"

namespace graft {

std::string manifest_key(std::string_view category, std::string_view name) {
  std::string key;
  key.reserve(category.size() + 1 + name.size());
  key.append(category).append(1, ':').append(name);
  absl::AsciiStrToLower(&key);
  return key;
}

// A name that the module claims twice is listed twice, for the Registry to refuse.
std::vector<std::string> manifest(const Module& module) {
  std::vector<std::string> keys;
  int default_batches = 0;
  const auto add_steps = [&](const std::vector<std::string_view>& names) {
    for (const auto name : names) {
      default_batches += name == detail::default_batch ? 1 : 0;
      keys.push_back(std::string(detail::step_prefix).append(name));
    }
  };
  add_steps(detail::names_in_phases(module));
  for (const auto& request : detail::requests_of(std::array{&module})) {
    add_steps(request.names());
    keys.push_back(std::string(detail::anchor_prefix).append(request.anchor()));
  }
  for (const auto& contract : module.contracts())
    keys.push_back(manifest_key(detail::contract_category, contract.phase));
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());

  if (default_batches > 1) add_steps({detail::default_batch});
  for (const auto& phase : module.phases())
    keys.push_back(manifest_key(detail::phase_category, phase.name));
  for (const auto& named : module.extensions())
    keys.push_back(manifest_key(named.category, named.name));
  std::ranges::sort(keys);
  return keys;
}

}  // namespace graft
