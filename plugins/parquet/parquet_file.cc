#include "graft/plugins/parquet/parquet_file.h"

#include <absl/container/flat_hash_set.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/statistics.h>

#include <algorithm>

#include "graft/plugins/parquet/from_arrow.h"

namespace graft::parquet_source {
namespace {

// Arrow copies a column's dictionary for each of its batches, so they are larger than Graft's.
constexpr int64_t rows_per_decode = 32 * batch_capacity;

template <class T>
T checked(arrow::Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return std::move(result).ValueUnsafe();
}

Error unreadable(const std::string& path, std::string_view cause) {
  return {"FAILED_READ_FILE", fmt::format("Cannot read {} as Parquet: {}", path, cause)};
}

// Turns what Arrow throws into an error that names the file.
template <class Work>
auto reading(const std::string& path, Work&& work) try {
  return work();
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  throw unreadable(path, error.what());
}

std::unique_ptr<parquet::ParquetFileReader> open_file(
    const std::string& path, const std::shared_ptr<parquet::FileMetaData>& footer) {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  return parquet::ParquetFileReader::OpenFile(path, /*memory_map=*/false, properties, footer);
}

parquet::ArrowReaderProperties arrow_properties() {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_batch_size(rows_per_decode);
  properties.set_smallest_decimal_enabled(true);
  properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
  return properties;
}

DataType type_of_field(const parquet::arrow::SchemaField& node,
                       const parquet::SchemaDescriptor& file, std::vector<int>& leaves) {
  const arrow::DataType& type = *node.field->type();
  if (node.is_leaf()) {
    leaves.push_back(node.column_index);
    const bool is_instant = file.Column(node.column_index)->physical_type() == parquet::Type::INT96;
    return is_instant ? TypeId::timestamp : scalar_type(type);
  }
  Schema parts;
  for (const auto& child : node.children) {
    parts.push_back({child.field->name(), type_of_field(child, file, leaves)});
  }
  if (parts.empty() || std::ranges::any_of(parts, [](const Field& part) { return !part.type; })) {
    return {};
  }
  if (type.storage_id() == arrow::Type::STRUCT) return DataType::structure(std::move(parts));
  if (type.storage_id() != arrow::Type::MAP) return DataType::array(parts[0].type);
  return DataType::map(parts[0].type.fields()[0].type, parts[0].type.fields()[1].type);
}

}  // namespace

ParquetFile::ParquetFile(const LocalFile& file) : path_(file.path) {
  reading(path_, [&] {
    footer_ = open_file(path_, nullptr)->metadata();
    parquet::arrow::SchemaManifest manifest;
    PARQUET_THROW_NOT_OK(parquet::arrow::SchemaManifest::Make(
        footer_->schema(), footer_->key_value_metadata(), arrow_properties(), &manifest));
    absl::flat_hash_set<std::string> names;
    for (const auto& column : manifest.schema_fields) {
      const DataType type = type_of_field(column, *footer_->schema(), leaves_.emplace_back());
      if (!names.insert(column.field->name()).second) {
        throw Error("COLUMN_ALREADY_EXISTS",
                    fmt::format("{} has two columns named `{}`.", path_, column.field->name()));
      }
      schema_.push_back({column.field->name(), type, column.field->nullable()});
    }
  });
}

int ParquetFile::row_groups() const { return footer_->num_row_groups(); }

int64_t ParquetFile::rows(int row_group) const { return footer_->RowGroup(row_group)->num_rows(); }

ColumnRange ParquetFile::range(int row_group, size_t column) const {
  const DataType type = schema_[column].type;
  ColumnRange range;
  if (type.is_nested()) return range;
  return reading(path_, [&] {
    const auto chunk = footer_->RowGroup(row_group)->ColumnChunk(leaves_[column][0]);
    const auto statistics = chunk->statistics();
    if (!statistics) return range;
    if (statistics->HasNullCount()) range.may_have_nulls = statistics->null_count() != 0;
    // A floating-point maximum leaves out NaN, which SQL puts above it.
    std::shared_ptr<arrow::Scalar> min;
    std::shared_ptr<arrow::Scalar> max;
    if (type.is_floating() || !statistics->HasMinMax() ||
        !parquet::arrow::StatisticsAsScalars(*statistics, &min, &max).ok() ||
        scalar_type(*min->type) != type) {
      return range;
    }
    const auto value_of = [&](const arrow::Scalar& scalar) {
      return value_at(ColumnConverter(type)(*checked(arrow::MakeArrayFromScalar(scalar, 1))), 0);
    };
    range.min = value_of(*min);
    range.max = value_of(*max);
    return range;
  });
}

bool ParquetFile::is_dictionary_coded(int row_group, size_t column) const {
  if (schema_[column].type.is_nested()) return false;
  const auto chunk = footer_->RowGroup(row_group)->ColumnChunk(leaves_[column][0]);
  const auto& pages = chunk->encoding_stats();
  return !pages.empty() && std::ranges::all_of(pages, [](const parquet::PageEncodingStats& page) {
    return page.page_type == parquet::PageType::DICTIONARY_PAGE ||
           page.encoding == parquet::Encoding::RLE_DICTIONARY ||
           page.encoding == parquet::Encoding::PLAIN_DICTIONARY;
  });
}

std::optional<double> ParquetFile::few_distinct(size_t column) const {
  return reading(path_, [&]() -> std::optional<double> {
    if (row_groups() == 0 || !is_dictionary_coded(0, column)) return std::nullopt;
    const auto file = open_file(path_, footer_);
    const auto pages = file->RowGroup(0)->GetColumnPageReader(leaves_[column][0]);
    const auto page = pages->NextPage();
    if (!page || page->type() != parquet::PageType::DICTIONARY_PAGE) return std::nullopt;
    const int size = static_cast<const parquet::DictionaryPage&>(*page).num_values();
    if (row_groups() > 1 && size > rows(0) / 8) return std::nullopt;
    return size;
  });
}

void ParquetFile::read(int row_group, std::span<const size_t> columns, Scanner::Emit emit) const {
  auto properties = arrow_properties();
  std::vector<int> leaves;
  std::vector<ColumnConverter> converters;
  std::unique_ptr<parquet::arrow::FileReader> file;
  std::unique_ptr<arrow::RecordBatchReader> decoder;
  reading(path_, [&] {
    const auto chunks = footer_->RowGroup(row_group);
    for (const size_t column : columns) {
      const DataType type = schema_[column].type;
      leaves.insert(leaves.end(), leaves_[column].begin(), leaves_[column].end());
      converters.emplace_back(type);
      if (!type.is_nested())
        check_rows(row_group, chunks->ColumnChunk(leaves.back())->num_values());
      if (type.storage() == Storage::string && is_dictionary_coded(row_group, column)) {
        properties.set_read_dictionary(leaves.back(), true);
      }
    }
    file = checked(parquet::arrow::FileReader::Make(arrow::default_memory_pool(),
                                                    open_file(path_, footer_), properties));
    decoder = checked(file->GetRecordBatchReader({row_group}, leaves));
  });

  int64_t rows_read = 0;
  while (const auto decoded = reading(path_, [&] { return checked(decoder->Next()); })) {
    rows_read += decoded->num_rows();
    for (int64_t start = 0; start < decoded->num_rows(); start += batch_capacity) {
      const int64_t size = std::min<int64_t>(batch_capacity, decoded->num_rows() - start);
      Batch batch{{}, static_cast<size_t>(size)};
      reading(path_, [&] {
        for (int i = 0; i < decoded->num_columns(); ++i) {
          batch.columns.push_back(converters[i](*decoded->column(i)->Slice(start, size)));
        }
      });
      if (!emit(batch)) return;
    }
  }
  check_rows(row_group, rows_read);
}

// Arrow stops quietly at the smaller of two counts that disagree.
void ParquetFile::check_rows(int row_group, int64_t found) const {
  if (found == rows(row_group)) return;
  throw unreadable(path_, fmt::format("a row group has {} rows, but the footer says {}", found,
                                      rows(row_group)));
}

}  // namespace graft::parquet_source
