// A data source that gives the lines of a text file:
//   CREATE TEMPORARY VIEW t USING lines OPTIONS (path 'notes.txt')
//   graft sql --table t=notes.lines

#include <fstream>

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/files/snapshot.h"

using namespace graft;

namespace {

const Schema line_schema{{"number", TypeId::bigint, false}, {"text", TypeId::string, false}};

// One scan. Each file is a partition, and threads read several at once.
class LineScanner final : public Scanner {
 public:
  LineScanner(LocalFiles files, Ordinals columns)
      : files_(std::move(files)), columns_(std::move(columns)) {}

  size_t partitions() const override { return files_.size(); }

  void read(size_t partition, Emit emit) const override {
    const std::string& path = files_[partition].path;
    std::ifstream file(path);
    int64_t number = 0;
    while (file) {
      ColumnBuilder numbers(TypeId::bigint);
      ColumnBuilder texts(TypeId::string);
      for (std::string line; texts.size() < batch_capacity && std::getline(file, line);) {
        if (line.ends_with('\r')) line.pop_back();
        numbers.append(++number);
        texts.append_string(line);
      }
      Batch batch{.size = texts.size()};
      const Column all[] = {numbers.finish(), texts.finish()};
      for (const uint32_t column : columns_) batch.columns.push_back(all[column]);
      if (batch.size > 0 && !emit(batch)) return;
    }
    if (!file.eof()) throw Error("FAILED_READ_FILE", "Cannot read " + path + ".");
  }

 private:
  LocalFiles files_;
  Ordinals columns_;
};

// To be handed filters, override supports() too.
class LineRelation final : public Relation {
 public:
  explicit LineRelation(std::string path) : path_(std::move(path)) {}

  const Schema& schema() const override { return line_schema; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<LineScanner>(list_data_files(path_), request.columns);
  }

 private:
  std::string path_;
};

class LineSource final : public DataSource {
 public:
  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& /*context*/) const override {
    if (!schema.empty()) throw Error("UNSUPPORTED_FEATURE", "`lines` has its own columns.");
    constexpr std::string_view known_options[] = {"path"};
    return std::make_shared<LineRelation>(checked_path(options, "lines", known_options));
  }
};

}  // namespace

GRAFT_PLUGIN(module) { module.provide("lines", std::make_shared<LineSource>()); }
