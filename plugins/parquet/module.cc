// The `parquet` source.

#include <utility>

#include "graft/plugins/parquet/parquet_table.h"

namespace graft::parquet_source {
namespace {

class ParquetScanner final : public Scanner {
 public:
  ParquetScanner(std::shared_ptr<const ParquetTable> table, const ScanRequest& request)
      : table_(std::move(table)),
        columns_(request.columns),
        partitions_(table_->partitions(request.filters)) {}

  size_t partitions() const override { return partitions_.size(); }
  void read(size_t partition, Emit emit) const override {
    table_->read(partitions_[partition], columns_, emit);
  }

 private:
  std::shared_ptr<const ParquetTable> table_;
  Ordinals columns_;
  std::vector<size_t> partitions_;
};

class ParquetRelation final : public Relation {
 public:
  ParquetRelation(const std::string& path, Schema schema)
      : schema_(std::move(schema)),
        table_(path, [this](const LocalFiles& files) { return ParquetTable(files, schema_); }) {
    schema_ = table_.current()->schema();
  }

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<ParquetScanner>(table_.current(), request);
  }
  FilterSupport supports(const Expr& filter) const override {
    return is_range_filter(filter) ? FilterSupport::inexact : FilterSupport::unsupported;
  }
  std::optional<double> estimated_rows() const override { return table_.latest()->rows(); }
  ColumnStatistics statistics(uint32_t column) const override {
    return table_.latest()->statistics(column);
  }

 private:
  Schema schema_;
  FileSnapshot<ParquetTable> table_;
};

class ParquetSource final : public DataSource {
 public:
  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& /*context*/) const override {
    static constexpr std::string_view known[] = {"path"};
    return std::make_shared<ParquetRelation>(checked_path(options, "parquet", known), schema);
  }
};

}  // namespace
}  // namespace graft::parquet_source

GRAFT_PLUGIN(module) {
  module.provide("parquet", std::make_shared<graft::parquet_source::ParquetSource>());
}
