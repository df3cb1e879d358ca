#include "graft/files/write/waiting_rows.h"

#include <algorithm>

#include "graft/runtime/rows/key_encoding.h"

namespace graft::files {
namespace {

constexpr size_t max_held_bytes = 16 << 20;

}  // namespace

WaitingRows::WaitingRows(const FileSystem& system, std::string scratch_path)
    : system_(system), path_(std::move(scratch_path)) {}

void WaitingRows::add(uint32_t partition, const Batch& batch, Selection rows) {
  encoded_.clear();
  for (size_t i = 0; i < rows.size; ++i) {
    for (const Column& column : batch.columns) {
      encode_key(*column, rows[i], {.normalize = false}, encoded_);
    }
  }
  char* const bytes = arena_.allocate(encoded_.size());
  pieces_.push_back({partition, {bytes, encoded_.copy(bytes, encoded_.size())}});
  held_ += encoded_.size() + sizeof(Piece);
  if (held_ > max_held_bytes) spill();
}

void WaitingRows::spill() {
  if (!output_) output_ = system_.create(path_);
  std::ranges::stable_sort(pieces_, {}, &Piece::partition);
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const auto [partition, bytes] = pieces_[i];
    if (i == 0 || partition != pieces_[i - 1].partition) {
      extents_.push_back({partition, spilled_, 0});
    }
    output_->write(bytes);
    extents_.back().size += bytes.size();
    spilled_ += bytes.size();
  }
  pieces_.clear();
  arena_ = {};
  held_ = 0;
}

void WaitingRows::seal() {
  std::ranges::stable_sort(pieces_, {}, &Piece::partition);
  std::ranges::stable_sort(extents_, {}, &Extent::partition);
  if (!output_) return;
  output_->close();
  input_ = system_.open(path_);
}

void WaitingRows::read(uint32_t partition, absl::FunctionRef<void(std::string_view)> take) const {
  for (const Extent& extent :
       std::ranges::equal_range(extents_, partition, {}, &Extent::partition)) {
    const auto bytes = allocate<char>(extent.size);
    input_->read(extent.offset, {bytes.get(), extent.size});
    take({bytes.get(), extent.size});
  }
  for (const Piece& piece : std::ranges::equal_range(pieces_, partition, {}, &Piece::partition)) {
    take(piece.bytes);
  }
}

}  // namespace graft::files
