#include "graft/session/arrow/stream_reader.h"

#include <algorithm>
#include <system_error>

namespace graft::c_data {
namespace {

constexpr int64_t partition_rows = 32 * batch_capacity;
// Batches of few rows may still be large, or slow to come.
constexpr int partition_batches = 16;

}  // namespace

StreamReader::StreamReader(Owned<ArrowArrayStream> stream) : stream_(std::move(stream)) {
  if (!stream_) {
    throw Error("INVALID_ARROW_DATA", "The Arrow stream has been released or read already.");
  }
  // What a failed call leaves in its output is not ours to release.
  ArrowSchema schema{};
  check(stream_->get_schema(stream_.get(), &schema));
  root_ = import_schema(*Owned(&schema));
}

Partition StreamReader::next() {
  Partition partition;
  int64_t room = partition_rows;
  for (int pieces = 0; pieces < partition_batches && room > 0 && !ended_; ++pieces) {
    if (rest_.size == 0) fetch();
    // A batch that fits a partition of its own is not cut.
    if (rest_.size > room && room < partition_rows) break;
    const int64_t size = std::min(rest_.size, room);
    if (size > 0) partition.push_back({rest_.batch, rest_.first, size});
    rest_ =
        size == rest_.size ? Piece{} : Piece{rest_.batch, rest_.first + size, rest_.size - size};
    room -= size;
  }
  return partition;
}

void StreamReader::fetch() {
  ArrowArray array{};
  check(stream_->get_next(stream_.get(), &array));
  Owned batch(&array);
  ended_ = !batch;
  if (ended_) return;
  check_shape(root_, *batch);
  rest_ = {std::make_shared<const Owned<ArrowArray>>(std::move(batch)), 0, array.length};
}

void StreamReader::check(int error_number) {
  if (error_number == 0) return;
  const char* message = stream_->get_last_error(stream_.get());
  throw Error("ARROW_STREAM_FAILED",
              "The Arrow stream failed: " +
                  (message ? message : std::generic_category().message(error_number)));
}

}  // namespace graft::c_data
