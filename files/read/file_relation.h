#pragma once

#include <absl/time/time.h>

#include <functional>
#include <memory>

#include "graft/files/file_format.h"
#include "graft/files/read/listing.h"

namespace graft::files {

struct FileTable {
  FileListing listing;
  Schema declared;  // or empty
  absl::TimeZone zone;
  // The schema is without partition columns, or empty.
  std::function<std::unique_ptr<FileReader>(DataFiles, Schema, Context&)> make_reader;
};

// Its columns are settled now. Each scan reads the files that are there then.
std::shared_ptr<const Relation> open_file_relation(FileTable table, Context& context);

}  // namespace graft::files
