#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "graft/session/session.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

// A group is also bound by each of its ancestors.
size_t least_limit(const fs::path& root, fs::path group, const char* file_name) {
  size_t least = MemoryBudget::unlimited;
  for (;; group = group.parent_path()) {
    size_t limit = 0;
    if (std::ifstream(root / group / file_name) >> limit) least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

size_t usable_memory() {
  auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const fs::path group = fs::path(line.substr(line.find(":/") + 1)).relative_path();
    if (line.starts_with("0::")) {
      bytes = std::min(bytes, least_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      bytes = std::min(bytes, least_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

}  // namespace

size_t default_memory_limit() {
  static const size_t limit = usable_memory() / 5 * 4;
  return limit;
}

}  // namespace graft
