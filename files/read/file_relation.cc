#include "graft/files/read/file_relation.h"

#include <absl/hash/hash.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/running_filters.h"
#include "graft/files/read/partition_columns.h"
#include "graft/files/stored_relation.h"

namespace graft::files {
namespace {

// Where a column comes from: the folders at some level, or a column of the reader.
struct ColumnSource {
  bool is_partition;
  uint32_t index;
};

std::optional<uint32_t> position_in(const Schema& schema, std::string_view name) {
  for (uint32_t i = 0; i < schema.size(); ++i) {
    if (absl::EqualsIgnoreCase(schema[i].name, name)) return i;
  }
  return std::nullopt;
}

Expr renumber(const Expr& filter, absl::FunctionRef<uint32_t(uint32_t)> new_index) {
  return filter.transform(GRAFT_CASES {
    GRAFT_CASE((index, type), InputColumn(index, type)) {
      return InputColumn(new_index(index), type);
    };
  });
}

DataFiles data_files(const FileListing& listing, std::span<const Listed> files) {
  DataFiles result;
  result.reserve(files.size());
  for (const Listed& file : files) result.push_back({file.info, listing.system()});
  return result;
}

uint64_t version_of(const FileListing& listing, Context& context) {
  uint64_t version = 0;
  for (const Listed& file : listing.files(context)) {
    version = absl::HashOf(version, file.info.path, file.info.size, file.info.version);
  }
  return version;
}

class EmptyScanner final : public Scanner {
 public:
  size_t partitions() const override { return 0; }
  void read(size_t /*partition*/, Emit /*emit*/) const override {}
};

// Puts the partition columns among those that the files give.
class PartitionedScanner final : public Scanner {
 public:
  PartitionedScanner(std::unique_ptr<FileScanner> files, Batch values,
                     std::vector<ColumnSource> sources)
      : files_(std::move(files)), values_(std::move(values)), sources_(std::move(sources)) {}

  size_t partitions() const override { return files_->partitions(); }
  std::vector<std::string> locations(size_t partition) const override {
    return files_->locations(partition);
  }
  void read(size_t partition, Emit emit) const override {
    const size_t file = files_->file_of(partition);
    files_->read(partition, [&](const Batch& data) {
      Batch batch{.size = data.size};
      for (const auto [is_partition, index] : sources_) {
        batch.columns.push_back(is_partition ? repeat(values_.columns[index], file, data.size)
                                             : data.columns[index]);
      }
      return emit(batch);
    });
  }

 private:
  std::unique_ptr<FileScanner> files_;
  Batch values_;  // a row for each file
  std::vector<ColumnSource> sources_;
};

class FileRelation final : public StoredRelation {
 public:
  FileRelation(const FileTable& table, std::span<const Listed> files, Context& context)
      : listing_(table.listing), partitions_(files, table.declared, table.zone) {
    const Schema& keys = partitions_.schema();
    Schema in_files = table.declared;
    std::erase_if(in_files, [&](const Field& field) { return position_in(keys, field.name); });
    reader_ = table.make_reader(data_files(listing_, files), in_files, context);

    // As in Spark, a partition column takes the place of a data column of its name, or comes last.
    // With only partition columns declared, the files say just how many rows there are.
    if (table.declared.empty() || !in_files.empty()) schema_ = reader_->schema();
    for (uint32_t i = 0; i < schema_.size(); ++i) sources_.push_back({false, i});
    for (uint32_t level = 0; level < keys.size(); ++level) {
      const size_t place = position_in(schema_, keys[level].name).value_or(schema_.size());
      schema_.resize(std::max(schema_.size(), place + 1));
      sources_.resize(schema_.size());
      schema_[place] = keys[level];
      sources_[place] = {true, level};
    }
  }

  const Schema& schema() const override { return schema_; }
  const std::string& path() const override { return listing_.path(); }
  const Schema* partition_schema() const override { return &partitions_.schema(); }
  bool prunes_fields() const override { return reader_->prunes_fields(); }
  std::optional<uint64_t> version(Context& context) const override {
    return version_of(listing_, context);
  }
  std::optional<double> estimated_rows() const override { return reader_->estimated_rows(); }
  ColumnStatistics statistics(uint32_t column) const override {
    const auto [is_partition, index] = sources_[column];
    return is_partition ? partitions_.statistics(index) : reader_->statistics(index);
  }

  FilterSupport supports(const Expr& filter) const override {
    if (!reads(filter, true)) return reader_->supports(for_source(filter));
    return reads(filter, false) ? FilterSupport::unsupported : FilterSupport::exact;
  }

  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    ScanRequest of_files{.context = request.context};
    std::vector<PartitionFilter> filters;
    for (const Expr& filter : request.filters) {
      if (reads(filter, true)) {
        filters.emplace_back(partitions_, for_source(filter), request.context);
      } else {
        of_files.filters.push_back(for_source(filter));
      }
    }
    std::vector<Listed> files = matching_files(filters, request.context);
    if (const auto& running = request.running_filters) {
      drop_unwanted(files, *running);
      of_files.running_filters = running->renumbered([&](uint32_t column) {
        const auto [is_partition, index] = sources_[column];
        return is_partition ? std::nullopt : std::optional(index);
      });
    }
    if (files.empty()) return std::make_unique<EmptyScanner>();

    std::vector<ColumnSource> sources;
    for (size_t i = 0; i < request.columns.size(); ++i) {
      ColumnSource& source = sources.emplace_back(sources_[request.columns[i]]);
      if (source.is_partition) continue;
      of_files.columns.push_back(std::exchange(source.index, of_files.columns.size()));
      if (!request.types.empty()) of_files.types.push_back(request.types[i]);
    }
    auto scanner = reader_->scan(data_files(listing_, files), of_files);
    if (of_files.columns.size() == sources.size()) return scanner;
    return std::make_unique<PartitionedScanner>(
        std::move(scanner), partitions_.values(files, partitions_.schema().size()),
        std::move(sources));
  }

 private:
  bool reads(const Expr& filter, bool partition_column) const {
    return std::ranges::any_of(collect(filter, InputColumn), [&](const auto& column) {
      return sources_[column->index].is_partition == partition_column;
    });
  }

  Expr for_source(const Expr& filter) const {
    return renumber(filter, [&](uint32_t column) { return sources_[column].index; });
  }

  std::vector<Listed> matching_files(std::span<const PartitionFilter> filters,
                                     Context& context) const {
    const auto prune = [&](std::vector<Listed>& entries) {
      for (const PartitionFilter& filter : filters) filter.prune(entries);
    };
    std::vector<Listed> files = listing_.files(context, prune);
    partitions_.check(files);
    prune(files);
    return files;
  }

  // A join's keys rule out more folders than their range, if they are too many for an IN list.
  void drop_unwanted(std::vector<Listed>& files, const RunningFilters& running) const {
    for (const auto& [column, filter] : running.entries()) {
      const auto [is_partition, level] = sources_[column];
      if (!is_partition) continue;
      const Column values = partitions_.values(files, level + 1).columns[level];
      std::vector<Listed> wanted;
      for (uint32_t file = 0, passed = 0; file < files.size(); ++file) {
        if (filter->select(values, {&file, 1}, &passed).size != 0)
          wanted.push_back(std::move(files[file]));
      }
      running.count_skipped("files", files.size() - wanted.size());
      files = std::move(wanted);
    }
  }

  FileListing listing_;
  PartitionColumns partitions_;
  std::unique_ptr<FileReader> reader_;
  Schema schema_;
  std::vector<ColumnSource> sources_;
};

// A table with a declared schema that had no files when it was opened. Which of its columns are in
// the names of folders is only known once it has some.
class UnsettledRelation final : public StoredRelation {
 public:
  explicit UnsettledRelation(FileTable table) : table_(std::move(table)) {}

  const Schema& schema() const override { return table_.declared; }
  const std::string& path() const override { return table_.listing.path(); }
  FilterSupport supports(const Expr& /*filter*/) const override { return FilterSupport::inexact; }
  std::optional<uint64_t> version(Context& context) const override {
    return version_of(table_.listing, context);
  }

  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    const auto relation = settled(request.context);
    if (!relation) return std::make_unique<EmptyScanner>();
    const auto place = [&](uint32_t column) {
      const Schema& fields = relation->schema();
      const auto found = std::ranges::find(fields, schema()[column].name, &Field::name);
      if (found == fields.end()) throw internal_error("A format left out a declared column.");
      return static_cast<uint32_t>(found - fields.begin());
    };
    ScanRequest moved{.context = request.context};
    for (const uint32_t column : request.columns) moved.columns.push_back(place(column));
    for (const Expr& filter : request.filters) {
      const Expr test = renumber(filter, place);
      if (relation->supports(test) != FilterSupport::unsupported) moved.filters.push_back(test);
    }
    if (request.running_filters) moved.running_filters = request.running_filters->renumbered(place);
    return relation->scan(moved);
  }

 private:
  // No lock is held while the workers run: one of them may be scanning for another query.
  std::shared_ptr<const Relation> settled(Context& context) const {
    std::unique_lock lock(mutex_);
    if (settled_) return settled_;
    lock.unlock();
    const std::vector<Listed> files = table_.listing.files(context);
    if (files.empty()) return nullptr;
    auto relation = std::make_shared<FileRelation>(table_, files, context);
    lock.lock();
    if (!settled_) settled_ = std::move(relation);
    return settled_;
  }

  FileTable table_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Relation> settled_;
};

}  // namespace

std::shared_ptr<const Relation> open_file_relation(FileTable table, Context& context) {
  const std::vector<Listed> files = table.listing.files(context);
  if (!files.empty()) return std::make_shared<FileRelation>(table, files, context);
  if (table.declared.empty()) {
    throw Error("UNABLE_TO_INFER_SCHEMA",
                fmt::format("{} holds no data files, so its columns must be declared.",
                            table.listing.path()));
  }
  // A bad option is an error now, and not once the first file arrives.
  table.make_reader({}, table.declared, context);
  return std::make_shared<UnsettledRelation>(std::move(table));
}

}  // namespace graft::files
