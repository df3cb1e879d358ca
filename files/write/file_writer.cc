#include "graft/files/write/file_writer.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <random>

#include "graft/algebra/data/column_builder.h"
#include "graft/files/paths.h"
#include "graft/files/read/glob.h"
#include "graft/files/write/destination.h"
#include "graft/files/write/waiting_rows.h"
#include "graft/runtime/rows/key_encoding.h"
#include "graft/trees/error.h"

namespace graft::files {
namespace {

// Tells one write's files from all others, and sorts them after those of earlier writes.
std::string new_write_id() {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:016x}-{:08x}", now.count(), std::random_device()());
}

Batch choose_columns(const Batch& batch, std::span<const size_t> columns) {
  Batch chosen{.size = batch.size};
  for (const size_t column : columns) chosen.columns.push_back(batch.columns[column]);
  return chosen;
}

// Starts the files of one write, and notes them. Threads share it.
class FileMaker {
 public:
  FileMaker(const Staging& staging, FileEncoding encoding)
      : staging_(staging), encoding_(std::move(encoding)) {}

  const std::string& extension() const { return encoding_.extension; }
  const NewFiles& made() const { return made_; }

  void write_without_rows(const Partition& partition) {
    id_ += no_rows_mark;
    start(partition, 0, 0)->finish();
  }
  std::unique_ptr<FileEncoder> start(const Partition& partition, size_t part, size_t number) {
    const std::string mark = empty_string_mark(partition);
    const std::string path = child_of(partition_folders(partition),
                                      fmt::format("part-{:05}-{}{}c{:06}{}", part, id_,
                                                  mark.empty() ? "-" : mark, number, extension()));
    {
      const std::scoped_lock lock(mutex_);
      made_.paths.push_back(path);
      made_.partitions.insert(partition);
    }
    return encoding_.start(staging_.system().create(staging_.staged(path)));
  }

 private:
  const Staging& staging_;
  FileEncoding encoding_;
  std::string id_ = new_write_id();
  std::mutex mutex_;
  NewFiles made_;
};

// The files that one thread writes for one partition, one after another.
class FileSeries {
 public:
  FileSeries(FileMaker& maker, Partition partition, size_t part, uint64_t max_rows)
      : maker_(maker), partition_(std::move(partition)), part_(part), max_rows_(max_rows) {}

  void write(const Batch& batch) {
    for (size_t done = 0; done < batch.size;) {
      if (!file_) file_ = maker_.start(partition_, part_, files_++);
      Batch piece{.size = std::min<uint64_t>(batch.size - done, max_rows_ - rows_)};
      for (const Column& column : batch.columns) {
        piece.columns.push_back(slice(column, done, piece.size));
      }
      file_->write(piece);
      done += piece.size;
      rows_ += piece.size;
      if (rows_ == max_rows_) finish();
    }
  }
  void finish() {
    if (file_) std::exchange(file_, nullptr)->finish();
    rows_ = 0;
  }

 private:
  FileMaker& maker_;
  Partition partition_;
  size_t part_;
  uint64_t max_rows_;
  std::unique_ptr<FileEncoder> file_;
  size_t files_ = 0;
  uint64_t rows_ = 0;
};

// The first few partitions go straight to their files. The rows of the others wait for the commit,
// which writes a partition at a time. So open files and memory are bounded, whatever their number.
class FileWriter final : public Writer {
 public:
  FileWriter(std::unique_ptr<Staging> staging, WriteLayout layout, FileEncoding encoding,
             const Workers& workers)
      : staging_(std::move(staging)),
        layout_(std::move(layout)),
        workers_(workers),
        maker_(*staging_, std::move(encoding)),
        streamed_(std::clamp<size_t>(max_open_files / layout_.parts, 1, max_streamed)) {
    // A write that will be refused is refused before its query runs.
    survey();
    staging_->begin();
    for (size_t part = 0; part < layout_.parts; ++part) {
      parts_.push_back({{staging_->system(), staging_->scratch(fmt::format("rows-{}", part))}});
    }
  }

  void write(size_t part_number, const Batch& batch) override {
    Part& part = parts_[part_number];
    if (layout_.keys.empty()) return series(part_number, 0).write(batch);
    const Batch data = choose_columns(batch, layout_.data_columns);
    for (const uint32_t partition : group_rows(part, choose_columns(batch, layout_.key_columns))) {
      std::vector<uint32_t>& members = part.members[partition];
      const Selection rows{members.size() == batch.size ? nullptr : members.data(), members.size()};
      if (partition < streamed_) {
        series(part_number, partition).write(take(data, rows));
      } else {
        part.waiting.add(partition, data, rows);
      }
      members = std::vector<uint32_t>();
    }
  }

  void commit() override {
    // A small write has used one part, and so wakes no other thread.
    std::vector<Part*> used;
    for (Part& part : parts_) {
      if (!part.open.empty() || !part.members.empty()) used.push_back(&part);
    }
    workers_.for_each(used.size(), [&](size_t i, size_t /*worker*/) {
      for (auto& [partition, files] : used[i]->open) files.finish();
      used[i]->waiting.seal();
    });
    workers_.for_each(partitions_.size() - std::min(streamed_, partitions_.size()),
                      [&](size_t i, size_t /*worker*/) { write_waiting(streamed_ + i); });

    const Destination destination = survey();
    if (maker_.made().paths.empty() && !destination.keeps_data()) write_schema_alone();
    destination.commit(maker_.made());
    staging_.reset();
  }

 private:
  static constexpr size_t max_open_files = 256;
  static constexpr size_t max_streamed = 8;

  struct Part {
    WaitingRows waiting;
    std::map<uint32_t, FileSeries> open{};
    absl::flat_hash_map<std::string, uint32_t> numbers{};
    std::vector<std::vector<uint32_t>> members{};  // by partition: its rows of the current batch
  };

  Destination survey() const { return {*staging_, layout_, maker_.extension(), workers_}; }

  FileSeries& series(size_t part, uint32_t partition) {
    auto& open = parts_[part].open;
    if (const auto found = open.find(partition); found != open.end()) return found->second;
    const std::scoped_lock lock(mutex_);
    const Partition& folders =
        layout_.keys.empty() ? layout_.fixed_partition : partitions_[partition];
    return open.try_emplace(partition, maker_, folders, part, layout_.max_file_rows).first->second;
  }

  // Fills in `part.members`, and gives the partitions that have some.
  std::vector<uint32_t> group_rows(Part& part, const Batch& keys) {
    std::vector<uint32_t> found;
    std::string key;
    for (uint32_t row = 0; row < keys.size; ++row) {
      key.clear();
      for (const Column& column : keys.columns) encode_key(*column, row, {.normalize = false}, key);
      const auto [entry, is_new] = part.numbers.try_emplace(key);
      if (is_new) {
        entry->second = number_partition(keys, row);
        part.members.resize(std::max<size_t>(part.members.size(), entry->second + 1));
      }
      std::vector<uint32_t>& members = part.members[entry->second];
      if (members.empty()) found.push_back(entry->second);
      members.push_back(row);
    }
    return found;
  }

  uint32_t number_partition(const Batch& keys, size_t row) {
    std::vector<Value> values;
    for (const Column& column : keys.columns) values.push_back(value_at(column, row));
    const Partition partition = layout_.partition_for(values);
    if (!layout_.is_in_fixed_partition(partition)) {
      throw Error(
          "INVALID_PARTITION_VALUE",
          fmt::format("A row for {} is outside the partition {} that is being written.",
                      partition_folders(partition), partition_folders(layout_.fixed_partition)));
    }
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = numbers_.try_emplace(partition, partitions_.size());
    if (is_new) partitions_.push_back(partition);
    return entry->second;
  }

  void write_waiting(uint32_t partition) {
    constexpr size_t max_batch_bytes = 4 << 20;
    FileSeries files(maker_, partitions_[partition], 0, layout_.max_file_rows);
    std::vector<ColumnBuilder> columns;
    for (const Field& field : layout_.data_schema) columns.emplace_back(field.type);
    size_t bytes_taken = 0;
    const auto flush = [&] {
      workers_.check_cancelled();
      Batch batch{.size = columns[0].size()};
      for (ColumnBuilder& column : columns) batch.columns.push_back(column.finish());
      files.write(batch);
      bytes_taken = 0;
    };
    for (const Part& part : parts_) {
      part.waiting.read(partition, [&](std::string_view bytes) {
        while (!bytes.empty()) {
          const size_t before = bytes.size();
          for (ColumnBuilder& column : columns) decode_key(bytes, column);
          bytes_taken += before - bytes.size();
          if (columns[0].size() == batch_capacity || bytes_taken > max_batch_bytes) flush();
        }
      });
    }
    flush();
    files.finish();
  }

  // A table with no rows keeps its columns, and NULL folders keep the names of its keys.
  void write_schema_alone() {
    Partition partition = layout_.fixed_partition;
    while (partition.size() < layout_.keys.size()) {
      partition.push_back({layout_.keys[partition.size()], std::nullopt});
    }
    maker_.write_without_rows(partition);
  }

  std::unique_ptr<Staging> staging_;
  WriteLayout layout_;
  const Workers& workers_;
  FileMaker maker_;
  size_t streamed_;
  std::deque<Part> parts_;

  std::mutex mutex_;
  std::map<Partition, uint32_t> numbers_;
  std::vector<Partition> partitions_;
};

// An empty folder is no data.
bool is_taken(const Staging& staging) {
  const auto info = staging.system().find(staging.target());
  return info && (!info->is_folder || !staging.system().list(info->path).empty());
}

// A folder named like the pattern would hide the files that it matches from every reader.
void refuse_pattern(const std::string& path, Context& context) {
  const auto matches = expand_glob(*file_system_for(path, context), path);
  if (matches.empty() || matches[0].path == path) return;
  throw Error("INVALID_PATH", fmt::format("Cannot write to {}: it is a pattern, which matches {}. "
                                          "Name a folder.",
                                          path, matches[0].path));
}

}  // namespace

std::unique_ptr<Writer> start_write(WriteLayout layout, FileEncoding encoding, Context& context) {
  refuse_pattern(layout.path, context);
  auto staging = std::make_unique<Staging>(layout.path, context);
  if (layout.mode == SaveMode::ignore && is_taken(*staging)) return nullptr;
  if (layout.mode == SaveMode::error_if_exists && is_taken(*staging)) {
    throw Error("PATH_ALREADY_EXISTS",
                fmt::format("The path {} already exists. To replace it, overwrite.", layout.path));
  }
  return std::make_unique<FileWriter>(std::move(staging), std::move(layout), std::move(encoding),
                                      workers_in(context));
}

}  // namespace graft::files
