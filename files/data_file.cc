#include "graft/files/data_file.h"

#include <fmt/format.h>

#include "graft/trees/error.h"

namespace graft {
namespace {

void require_unchanged(const DataFile& file) {
  const auto now = file.system->find(file.path());
  if (now && now->size == file.info.size && now->version == file.info.version) return;
  throw Error("FAILED_READ_FILE.FILE_CHANGED",
              fmt::format("{} changed while it was being read. Run the query again.", file.path()));
}

}  // namespace

std::shared_ptr<const InputFile> DataFile::open() const {
  std::shared_ptr<const InputFile> file;
  try {
    file = system->open(path());
  } catch (const Error&) {
    require_unchanged(*this);
    throw;
  }
  // Looked at after it is opened, so that it cannot have been replaced in between.
  require_unchanged(*this);
  return file;
}

}  // namespace graft
