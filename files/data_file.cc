#include "graft/files/data_file.h"

#include <fmt/format.h>

#include "graft/trees/error.h"

namespace graft {

std::shared_ptr<const InputFile> DataFile::open() const {
  auto file = system->open(path());
  // Looked at after it is opened, so that it cannot have been replaced in between.
  const auto now = system->find(path());
  if (!now || now->size != info.size || now->version != info.version) {
    throw Error("FAILED_READ_FILE.FILE_CHANGED",
                fmt::format("{} changed while it was being read. Run the query again.", path()));
  }
  return file;
}

}  // namespace graft
