#include "graft/algebra/interfaces/session_values.h"

#include <pwd.h>
#include <unistd.h>

#include <array>

namespace graft {

std::string current_user() {
  passwd account{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &account, strings.data(), strings.size(), &found);
  return found ? account.pw_name : std::to_string(geteuid());
}

}  // namespace graft
