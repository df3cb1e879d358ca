// The `csv` source, and the module that holds it and the CSV functions.

#include <fmt/format.h>

#include <utility>

#include "graft/algebra/interfaces/settings.h"
#include "graft/plugins/csv/csv_table.h"
#include "graft/plugins/csv/functions.h"

namespace graft::csv {
namespace {

class CsvScanner final : public Scanner {
 public:
  CsvScanner(std::shared_ptr<const CsvTable> table, Ordinals columns)
      : table_(std::move(table)), columns_(std::move(columns)) {}

  size_t partitions() const override { return table_->partitions(); }
  void read(size_t partition, Emit emit) const override { table_->read(partition, columns_, emit); }

 private:
  std::shared_ptr<const CsvTable> table_;
  Ordinals columns_;
};

class CsvRelation final : public Relation {
 public:
  CsvRelation(const CsvOptions& options, const Schema& schema)
      : path_(options.path), table_(path_, [this, options](const LocalFiles& files) {
          return CsvTable(files, options, columns_);
        }) {
    for (const Field& field : schema) {
      if (field.type.is_nested()) {
        throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                    fmt::format("CSV cannot hold the column `{}` of type {}.", field.name,
                                to_sql(field.type)));
      }
      columns_.push_back({field, columns_.size()});
    }
    const auto table = table_.current();
    columns_ = table->columns();
    header_ = table->header();
    for (const CsvColumn& column : columns_) schema_.push_back(column.field);
  }

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    auto table = table_.current();
    if (table->header() != header_) {
      throw Error("FAILED_READ_FILE",
                  fmt::format("The header of {} has changed. Register the table again.", path_));
    }
    return std::make_unique<CsvScanner>(std::move(table), request.columns);
  }
  std::optional<double> estimated_rows() const override { return table_.latest()->rows(); }

 private:
  std::string path_;
  CsvColumns columns_;
  std::vector<std::string> header_;
  Schema schema_;
  FileSnapshot<CsvTable> table_;
};

class CsvSource final : public DataSource {
 public:
  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& context) const override {
    return std::make_shared<CsvRelation>(CsvOptions::parse(options, zone_in(context)), schema);
  }
  std::shared_ptr<const Relation> open_path(const std::string& path,
                                            Context& context) const override {
    return std::make_shared<CsvRelation>(CsvOptions{path, zone_in(context)}, Schema{});
  }

 private:
  static absl::TimeZone zone_in(Context& context) {
    return context.get<const Settings>().time_zone();
  }
};

}  // namespace
}  // namespace graft::csv

GRAFT_PLUGIN(module) {
  const auto source = std::make_shared<graft::csv::CsvSource>();
  module.provide("csv", source);
  module.provide("tsv", source);
  graft::csv::define_reading(module);
  graft::csv::define_writing(module);
}
