// Arrow streams as tables.

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <ranges>

#include "graft/algebra/interfaces/workers.h"
#include "graft/runtime/cache/sampled_relation.h"
#include "graft/session/arrow/arrow.h"
#include "graft/session/arrow/stream_reader.h"
#include "graft/session/frame/data_frame.h"
#include "graft/session/session.h"

namespace graft {
namespace c_data {
namespace {

// Converts the columns that one scan asks for.
class Projection {
 public:
  Projection(const ArrowField& root, const ScanRequest& request)
      : root_(root), columns_(request.columns), types_(request.types) {
    if (!types_.empty()) return;
    for (const uint32_t column : columns_) types_.push_back(root.children[column].type);
  }

  // False once `emit` wants no more.
  bool read(const Partition& partition, Scanner::Emit emit) const {
    return std::ranges::all_of(partition, [&](const Piece& piece) { return read(piece, emit); });
  }

 private:
  bool read(const Piece& piece, Scanner::Emit emit) const {
    std::vector<ColumnImporter> importers;
    importers.reserve(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      importers.emplace_back(root_, piece, columns_[i], types_[i]);
    }
    for (int64_t first = 0; first < piece.size; first += batch_capacity) {
      Batch batch{{}, std::min<size_t>(batch_capacity, piece.size - first)};
      batch.columns.reserve(importers.size());
      for (const ColumnImporter& importer : importers) {
        batch.columns.push_back(importer.read(first, batch.size));
      }
      if (!emit(batch)) return false;
    }
    return true;
  }

  const ArrowField& root_;
  Ordinals columns_;
  std::vector<DataType> types_;
};

class HeldScanner final : public Scanner {
 public:
  HeldScanner(std::span<const Partition> partitions, Projection projection)
      : partitions_(partitions), projection_(std::move(projection)) {}

  size_t partitions() const override { return partitions_.size(); }
  void read(size_t partition, Emit emit) const override {
    projection_.read(partitions_[partition], emit);
  }

 private:
  std::span<const Partition> partitions_;
  Projection projection_;
};

// All the batches of one stream.
class HeldBatches final : public cache::SampledRelation {
 public:
  explicit HeldBatches(StreamReader reader) : root_(reader.root()), schema_(columns_of(root_)) {
    while (!reader.has_ended()) {
      Partition partition = reader.next();
      for (const Piece& piece : partition) rows_ += piece.size;
      if (!partition.empty()) partitions_.push_back(std::move(partition));
    }
  }

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<HeldScanner>(partitions_, Projection(root_, request));
  }
  bool prunes_fields() const override { return true; }
  std::optional<uint64_t> version(Context& /*context*/) const override { return 0; }
  std::optional<double> estimated_rows() const override { return rows_; }

 private:
  void read_rows(uint32_t column, std::span<const size_t> rows,
                 ColumnBuilder& values) const override {
    auto pieces = partitions_ | std::views::join;
    auto piece = pieces.begin();
    for (int64_t rows_before = 0; const size_t number : rows) {
      const auto row = static_cast<int64_t>(number);
      for (; row - rows_before >= piece->size; ++piece) rows_before += piece->size;
      const Piece one{piece->batch, piece->first + row - rows_before, 1};
      values.append(*ColumnImporter(root_, one, column, values.type()).read(0, 1), 0);
    }
  }

  ArrowField root_;
  Schema schema_;
  std::vector<Partition> partitions_;
  int64_t rows_ = 0;
};

// A scan must count its partitions before it knows the stream's length. So it declares many, of
// which those after the end are empty, and the last takes whatever is left.
class StreamScanner final : public Scanner {
 public:
  StreamScanner(StreamReader reader, const ScanRequest& request)
      : reader_(std::move(reader)),
        projection_(reader_.root(), request),
        workers_(workers_in(request.context)) {
    fetched_[fetch_count_++] = reader_.next();
    if (reader_.has_ended()) partitions_ = 1;
  }

  size_t partitions() const override { return partitions_; }
  void read(size_t partition, Emit emit) const override {
    const bool is_last = partition + 1 == partitions_;
    while (const auto rows = take(partition++)) {
      if (!projection_.read(*rows, emit) || !is_last) return;
      workers_.check_cancelled();
    }
  }

 private:
  // Absent after the end. Threads take partitions in order, so few are fetched before their turn.
  std::optional<Partition> take(size_t partition) const {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    try {
      while (fetch_count_ <= partition && !reader_.has_ended())
        fetched_[fetch_count_++] = reader_.next();
    } catch (...) {
      failure_ = std::current_exception();  // A stream that has failed may only be released.
      throw;
    }
    auto entry = fetched_.extract(partition);
    return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
  }

  mutable std::mutex mutex_;
  mutable StreamReader reader_;
  mutable absl::flat_hash_map<size_t, Partition> fetched_;
  mutable size_t fetch_count_ = 0;
  mutable std::exception_ptr failure_;
  Projection projection_;
  const Workers& workers_;
  size_t partitions_ = 1 << 14;
};

// A new stream for each scan.
class ReopenedStreams final : public Relation {
 public:
  explicit ReopenedStreams(OpenArrowStream open)
      : open_(std::move(open)), schema_(columns_of(start().root())) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    StreamReader reader = start();
    const DataType expected = DataType::structure(schema_);
    const DataType found = reader.root().type.without_name();
    if (found != expected) {
      throw Error("INVALID_ARROW_DATA",
                  fmt::format("The Arrow stream's columns were {}, and now are {}.",
                              to_sql(expected), to_sql(found)));
    }
    return std::make_unique<StreamScanner>(std::move(reader), request);
  }
  bool prunes_fields() const override { return true; }

 private:
  StreamReader start() const {
    Owned<ArrowArrayStream> stream;
    open_(stream.get());
    return StreamReader(std::move(stream));
  }

  OpenArrowStream open_;
  Schema schema_;
};

}  // namespace
}  // namespace c_data

std::shared_ptr<const Relation> arrow_relation(ArrowArrayStream* stream) {
  return std::make_shared<c_data::HeldBatches>(c_data::StreamReader(c_data::Owned(stream)));
}

std::shared_ptr<const Relation> arrow_relation(OpenArrowStream open) {
  return std::make_shared<c_data::ReopenedStreams>(std::move(open));
}

DataFrame from_arrow(Session& session, ArrowArrayStream* stream) {
  return session.frame(arrow_relation(stream), "arrow");
}

DataFrame from_arrow(Session& session, OpenArrowStream open) {
  return session.frame(arrow_relation(std::move(open)), "arrow");
}

}  // namespace graft
