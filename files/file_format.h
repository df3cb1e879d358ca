#pragma once

// A format says how to read and write single files. From this class it gets the rest of a data
// source: folders, globs and file systems, `key=value` partitions and their pruning, save modes,
// and writes that are all or nothing.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/files/data_file.h"

namespace graft {

// A scan of several files. It holds a file open only while it reads from it.
class FileScanner : public Scanner {
 public:
  // Which of the files a partition is from. Partitions are in the order of files, then of rows.
  virtual size_t file_of(size_t partition) const = 0;
};

// Reads the files of one table, as a Relation does, but without the partition columns. The files
// may be others than those that it was made from. Threads share it.
class FileReader {
 public:
  virtual ~FileReader() = default;
  virtual const Schema& schema() const = 0;
  virtual std::unique_ptr<FileScanner> scan(DataFiles files, const ScanRequest& request) const = 0;

  virtual FilterSupport supports(const Expr& /*filter*/) const {
    return FilterSupport::unsupported;
  }
  virtual bool prunes_fields() const { return false; }
  // Of the files that it was made from.
  virtual std::optional<double> estimated_rows() const { return std::nullopt; }
  virtual ColumnStatistics statistics(uint32_t /*column*/) const { return {}; }
};

struct ReadRequest {
  DataFiles files;  // at least one, unless there is a schema
  Options options;
  Schema schema;        // the user's, without partition columns; or empty, to be inferred
  bool detect = false;  // the user gave only a path: work out how the files are written
};

// Writes one file, on one thread at a time. If it is destroyed unfinished, the file is thrown away.
class FileEncoder {
 public:
  virtual ~FileEncoder() = default;
  virtual void write(const Batch& batch) = 0;
  // Closes the file, which is valid even with no rows.
  virtual void finish() = 0;
};

struct FileEncoding {
  std::string extension;  // such as `.csv.gz`
  // Threads call it at once.
  std::function<std::unique_ptr<FileEncoder>(std::unique_ptr<OutputFile>)> start;
};

class FileFormat : public DataSource, public std::enable_shared_from_this<FileFormat> {
 public:
  // `options` are its own, for reading and writing. Any other is refused.
  FileFormat(std::string name, std::vector<std::string_view> options);

  virtual std::unique_ptr<FileReader> reader(const ReadRequest& request,
                                             Context& context) const = 0;
  // Throws if the format cannot hold these columns. The default is a format that only reads.
  virtual FileEncoding encoding(const Options& options, const Schema& schema,
                                Context& context) const;

  bool stores_files() const final { return true; }
  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& context) const final;
  std::shared_ptr<const Relation> open_path(const std::string& path, Context& context) const final;
  std::unique_ptr<Writer> write(const WriteRequest& request, Context& context) const final;

 private:
  std::shared_ptr<const Relation> open_files(ReadRequest request, Context& context) const;

  std::string name_;
  std::vector<std::string_view> options_;
};

}  // namespace graft
