#include "graft/plugins/parquet/read/reader.h"

#include <mutex>
#include <utility>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/interfaces/workers.h"
#include "graft/plugins/parquet/read/scanner.h"
#include "graft/plugins/parquet/read/statistics.h"

namespace graft::parquet_source {
namespace {

bool merges_by_default(const Context& context) {
  const auto* settings = context.find<const Settings>();
  const auto value = settings ? settings->get("spark.sql.parquet.mergeSchema") : std::nullopt;
  return !value || parse_boolean(*value).value_or(true);
}

class ParquetReader final : public FileReader {
 public:
  ParquetReader(const ReadRequest& request, Context& context)
      : schema_(request.schema), files_(with_footers(request.files, context)) {
    const bool may_add = request.options.flag("mergeSchema").value_or(merges_by_default(context));
    for (const auto& [file, footer] : files_) {
      if (request.schema.empty()) merge_schema(*footer, file.path(), may_add, schema_);
      for (int number = 0; number < footer->metadata->num_row_groups(); ++number) {
        rows_ += static_cast<double>(footer->metadata->RowGroup(number)->num_rows());
      }
    }
    summaries_ = std::make_unique<Summary[]>(schema_.size());
  }

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<FileScanner> scan(DataFiles files, const ScanRequest& request) const override {
    return scan_files(with_footers(files, request.context), schema_, request);
  }
  FilterSupport supports(const Expr& filter) const override { return support_for(filter); }
  bool prunes_fields() const override { return true; }

  std::optional<double> estimated_rows() const override { return rows_; }
  ColumnStatistics statistics(uint32_t column) const override {
    Summary& summary = summaries_[column];
    std::call_once(summary.once, [&] {
      try {
        if (!schema_[column].type.is_nested()) summary.statistics = summarize(schema_[column]);
      } catch (const std::exception&) {
        // The file may have been replaced, or be pruned. A scan that needs it says what is wrong.
      }
    });
    return summary.statistics;
  }

 private:
  struct Summary {
    std::once_flag once;
    ColumnStatistics statistics;
  };

  std::vector<KnownFile> with_footers(const DataFiles& files, Context& context) const {
    std::vector<KnownFile> known(files.size());
    workers_in(context).for_each(files.size(), [&](size_t i, size_t /*worker*/) {
      known[i] = {files[i], footers_.get(files[i], [&] { return Footer(files[i]); })};
    });
    return known;
  }

  ColumnStatistics summarize(const Field& field) const {
    ColumnStatistics all{.nulls = 0};
    for (const auto& [file, footer] : files_) {
      const Binding column = bind_schema({field}, *footer, file.path())[0];
      const parquet::FileMetaData& metadata = *footer->metadata;
      for (int number = 0; number < metadata.num_row_groups(); ++number) {
        const ColumnRange range = range_in(*metadata.RowGroup(number), column);
        if (range.min && (!all.min || compare(*range.min, *all.min) < 0)) all.min = range.min;
        if (range.max && (!all.max || compare(*range.max, *all.max) > 0)) all.max = range.max;
        if (range.may_have_nulls) all.nulls.reset();
      }
    }
    // The range of an integer says more, and a sorted one's first row group would mislead.
    if (field.type.storage() == Storage::string && !files_.empty())
      all.distinct = few_distinct(field);
    return all;
  }

  // The size of the first dictionary, if values repeat enough for that to be about all of them.
  std::optional<double> few_distinct(const Field& field) const {
    const auto& [file, footer] = files_[0];
    if (footer->metadata->num_row_groups() == 0) return std::nullopt;
    const auto input = file.open();
    const RowGroup group{*input, *footer->metadata, footer->metadata->RowGroup(0)};
    const auto rows = static_cast<double>(group.metadata->num_rows());
    const std::optional<double> size =
        distinct_in(group, bind_schema({field}, *footer, file.path())[0]);
    return rows == rows_ || size <= rows / 8 ? size : std::nullopt;
  }

  Schema schema_;
  FileCache<Footer> footers_;
  std::vector<KnownFile> files_;
  double rows_ = 0;
  std::unique_ptr<Summary[]> summaries_;
};

}  // namespace

std::unique_ptr<FileReader> parquet_reader(const ReadRequest& request, Context& context) {
  return std::make_unique<ParquetReader>(request, context);
}

}  // namespace graft::parquet_source
