#include "graft/session/source_for_path.h"

#include <fmt/ranges.h>

#include <set>

#include "graft/files/paths.h"
#include "graft/files/read/listing.h"

namespace graft {

std::shared_ptr<const DataSource> source_for_path(const std::string& path,
                                                  const Registry& registry) {
  // It is not shown, as it may hold a password.
  if (path.starts_with("jdbc:")) {
    throw Error("DATA_SOURCE_NOT_FOUND",
                "A database's URL is no path. Open its table with CREATE TEMPORARY VIEW t USING "
                "jdbc OPTIONS (url '...', dbtable '...').");
  }
  Context context;
  context.provide<const Registry>(registry);
  const files::FileListing listing({{"path", path}}, "chosen", context);
  const std::vector<files::Listed> listed = listing.files(context);
  std::set<std::string> formats;
  for (const files::Listed& file : listed) {
    formats.insert(files::format_of(files::name_of(file.info.path)));
  }
  // Hive names its files without one.
  formats.erase("");
  if (formats.size() == 1) {
    if (auto source = registry.find<DataSource>(*formats.begin())) return source;
  }

  std::string cause = fmt::format("no extension there names a source ({})",
                                  fmt::join(registry.names<DataSource>(), ", "));
  if (listed.empty()) cause = "it holds no data files";
  if (formats.size() > 1) cause = fmt::format("it holds {} files", fmt::join(formats, " and "));
  throw Error(
      "DATA_SOURCE_NOT_FOUND",
      fmt::format("Cannot tell how to read {}: {}. {}", path, cause,
                  formats.size() > 1 ? "Pick some with a glob."
                                     : "Name the source with CREATE TEMPORARY VIEW ... USING."));
}

}  // namespace graft
