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

// Has a partition for each row group that the filters do not rule out.
std::unique_ptr<FileScanner> scan_files(std::vector<KnownFile> files, const Schema& schema,
                                        const ScanRequest& request);

}  // namespace graft::parquet_source
