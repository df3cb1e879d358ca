#include "graft/session/source_for_path.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace graft {
namespace {

namespace fs = std::filesystem;

// The last extension that names a source, so that `a.csv.gz` goes to csv. Empty if none does.
std::string source_name(fs::path file, const std::vector<std::string>& sources) {
  for (; file.has_extension(); file = file.stem()) {
    std::string name = absl::AsciiStrToLower(file.extension().string().substr(1));
    if (std::ranges::binary_search(sources, name)) return name;
  }
  return {};
}

std::set<std::string> sources_in(const fs::path& folder, const std::vector<std::string>& sources) {
  std::set<std::string> found;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    // Markers and checksums, such as _SUCCESS.
    if (name.starts_with('_') || name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      found.insert(source_name(name, sources));
    }
  }
  return found;
}

}  // namespace

std::shared_ptr<const DataSource> source_for_path(const fs::path& path, const Registry& registry) {
  const std::vector<std::string> sources = registry.names<DataSource>();
  std::set<std::string> found;
  try {
    found = fs::is_directory(path) ? sources_in(path, sources)
                                   : std::set{source_name(path.filename(), sources)};
  } catch (const fs::filesystem_error& error) {
    throw Error("FAILED_READ_FILE",
                fmt::format("Cannot read {}: {}.", path.string(), error.code().message()));
  }
  found.erase("");
  if (found.size() == 1) return registry.find<DataSource>(*found.begin());

  if (!fs::exists(path)) {
    throw Error("PATH_NOT_FOUND", fmt::format("The path {} does not exist.", path.string()));
  }
  const std::string cause =
      found.empty()
          ? fmt::format("no extension there names a source ({})", fmt::join(sources, ", "))
          : fmt::format("it holds {} files", fmt::join(found, " and "));
  throw Error("DATA_SOURCE_NOT_FOUND",
              fmt::format("Cannot tell how to read {}: {}. Name the source with CREATE TEMPORARY "
                          "VIEW ... USING.",
                          path.string(), cause));
}

}  // namespace graft
