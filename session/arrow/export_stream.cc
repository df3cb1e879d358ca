// Frames and results as ArrowArrayStreams.

#include <fmt/format.h>

#include <cerrno>

#include "graft/session/arrow/export.h"
#include "graft/session/frame/batch_stream.h"
#include "graft/session/frame/data_frame.h"

namespace graft {
namespace c_data {
namespace {

// Absent at the end.
using NextBatch = std::function<std::optional<Batch>()>;

Batch merge(std::span<const Batch> batches, size_t size) {
  if (batches.size() == 1) return batches[0];
  Batch merged{.size = size};
  std::vector<Column> pieces(batches.size());
  for (size_t column = 0; column < batches[0].columns.size(); ++column) {
    for (size_t i = 0; i < batches.size(); ++i) pieces[i] = batches[i].columns[column];
    merged.columns.push_back(concatenate(pieces));
  }
  return merged;
}

Batch slice(Batch batch, size_t offset, size_t size) {
  for (Column& column : batch.columns) column = slice(column, offset, size);
  batch.size = size;
  return batch;
}

int error_number(std::string_view error_class) {
  if (error_class == "QUERY_CANCELLED") return ECANCELED;
  return error_class == "MEMORY_LIMIT_EXCEEDED" || error_class == "OUT_OF_MEMORY" ? ENOMEM : EINVAL;
}

class StreamState {
 public:
  static void start(Schema schema, NextBatch next, const ArrowOptions& options,
                    ArrowArrayStream* out) {
    *out = {.get_schema = get_schema,
            .get_next = get_next,
            .get_last_error = get_last_error,
            .release = release_state<StreamState>,
            .private_data = new StreamState(std::move(schema), std::move(next), options)};
  }

 private:
  StreamState(Schema schema, NextBatch next, ArrowOptions options)
      : schema_(std::move(schema)), next_(std::move(next)), options_(std::move(options)) {}

  static StreamState& of(ArrowArrayStream* stream) {
    return *static_cast<StreamState*>(stream->private_data);
  }
  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    StreamState& self = of(stream);
    return self.attempt([&] { export_schema(self.schema_, self.options_).move_to(out); });
  }
  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    StreamState& self = of(stream);
    return self.attempt([&] { self.next_array().move_to(out); });
  }
  static const char* get_last_error(ArrowArrayStream* stream) {
    return of(stream).error_number_ == 0 ? nullptr : of(stream).error_.c_str();
  }

  // No exception may reach the caller. A failure lasts, or the next call would seem a clean end.
  int attempt(auto work) {
    if (error_number_ != 0) return error_number_;
    try {
      work();
      return 0;
    } catch (const Error& error) {
      error_ = fmt::format("[{}] {}", error.error_class(), error.what());
      error_number_ = error_number(error.error_class());
    } catch (const std::exception& error) {
      error_ = error.what();
      error_number_ = EIO;
    } catch (...) {
      error_ = "The query threw something that is not a std::exception.";
      error_number_ = EIO;
    }
    next_ = nullptr;
    return error_number_;
  }

  Owned<ArrowArray> next_array() {
    if (due_.empty()) gather();
    while (!due_.empty()) {
      const Batch batch = std::move(due_.back());
      due_.pop_back();
      try {
        return export_batch(schema_, batch, options_);
      } catch (const Error& error) {
        if (error.error_class() != batch_too_large || batch.size == 1) throw;
      }
      const size_t half = batch.size / 2;
      due_.push_back(slice(batch, half, batch.size - half));
      due_.push_back(slice(batch, 0, half));
    }
    return {};
  }

  void gather() {
    std::vector<Batch> batches;
    size_t size = 0;
    while (next_ && (size == 0 || size < options_.min_batch_rows)) {
      if (auto batch = next_()) {
        size += batch->size;
        if (batch->size != 0) batches.push_back(std::move(*batch));
      } else {
        next_ = nullptr;
      }
    }
    if (size != 0) due_.push_back(merge(batches, size));
  }

  Schema schema_;
  NextBatch next_;  // null after the end, so that the query's threads need not wait for release
  ArrowOptions options_;
  std::vector<Batch> due_;  // the last is first
  int error_number_ = 0;
  std::string error_;
};

}  // namespace
}  // namespace c_data

void to_arrow(const DataFrame& frame, ArrowArrayStream* out, const ArrowOptions& options) {
  const auto batches = std::make_shared<BatchStream>(frame.stream());
  c_data::StreamState::start(
      batches->schema(), [batches] { return batches->next(); }, options, out);
}

void to_arrow(Result result, ArrowArrayStream* out, const ArrowOptions& options) {
  auto next = [batches = std::move(result.batches), given = size_t{0}]() mutable {
    return given < batches.size() ? std::optional(std::move(batches[given++])) : std::nullopt;
  };
  c_data::StreamState::start(std::move(result.schema), std::move(next), options, out);
}

}  // namespace graft
