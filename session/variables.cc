#include "graft/session/variables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace graft {

std::optional<std::string> variable_key(const NameParts& name) {
  const size_t parts = name.size();
  if (parts > 3 || (parts > 1 && !absl::EqualsIgnoreCase(name[parts - 2], "session")) ||
      (parts > 2 && !absl::EqualsIgnoreCase(name[0], "system"))) {
    return std::nullopt;
  }
  return "system.session." + absl::AsciiStrToLower(name.back());
}

}  // namespace graft
