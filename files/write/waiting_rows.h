#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/files/file_system.h"

namespace graft::files {

// Rows of partitions that have no file open, kept until each can be written in one go. They stay in
// memory up to a limit, and then go to a scratch file in runs that are sorted by partition.
class WaitingRows {
 public:
  WaitingRows(const FileSystem& system, std::string scratch_path);

  // For one thread at a time.
  void add(uint32_t partition, const Batch& batch, Selection rows);
  // Ends the adding.
  void seal();
  // Gives a partition's rows in order, in pieces of whole rows, each value as by encode_key().
  // Threads call it at once.
  void read(uint32_t partition, absl::FunctionRef<void(std::string_view)> take) const;

 private:
  struct Piece {
    uint32_t partition;
    std::string_view bytes;
  };
  struct Extent {
    uint32_t partition;
    uint64_t offset;
    uint64_t size;
  };

  void spill();

  const FileSystem& system_;
  std::string path_;
  std::string encoded_;
  Arena arena_;
  std::vector<Piece> pieces_;
  size_t held_ = 0;
  std::unique_ptr<OutputFile> output_;
  std::shared_ptr<const InputFile> input_;
  std::vector<Extent> extents_;
  uint64_t spilled_ = 0;
};

}  // namespace graft::files
