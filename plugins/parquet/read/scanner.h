#pragma once

#include <memory>
#include <vector>

#include "graft/files/file_format.h"
#include "graft/plugins/parquet/read/footer.h"

namespace graft::parquet_source {

struct KnownFile {
  DataFile file;
  std::shared_ptr<const Footer> footer;
};

FilterSupport support_for(const Expr& filter);

// A partition is a row group that the filters do not rule out, or a piece of a large one.
std::unique_ptr<FileScanner> scan_files(std::vector<KnownFile> files, const Schema& schema,
                                        const ScanRequest& request);

}  // namespace graft::parquet_source
