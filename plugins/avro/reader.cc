#include "graft/plugins/avro/reader.h"

#include <algorithm>
#include <utility>

#include "graft/algebra/interfaces/workers.h"
#include "graft/plugins/avro/container.h"
#include "graft/plugins/avro/decoder.h"
#include "graft/plugins/avro/fault.h"
#include "graft/plugins/avro/sql_types.h"

namespace graft::avro {
namespace {

constexpr uint64_t min_partition_size = 256 << 10;
constexpr uint64_t max_partition_size = 8 << 20;
constexpr uint64_t partitions_per_worker = 8;
constexpr size_t max_batch_bytes = 8 << 20;

template <class Work>
decltype(auto) reading(const DataFile& file, const Work& work) {
  return explaining(fmt::format("Cannot read {} as Avro", file.path()), work);
}

uint64_t total_size(const DataFiles& files) {
  uint64_t size = 0;
  for (const DataFile& file : files) size += file.info.size;
  return size;
}

class AvroScanner final : public FileScanner {
 public:
  AvroScanner(DataFiles files, const Schema& schema, TypeRef expected, const ScanRequest& request)
      : files_(std::move(files)),
        expected_(std::move(expected)),
        workers_(workers_in(request.context)) {
    Schema fields;
    for (size_t i = 0; i < request.columns.size(); ++i) {
      Field field = schema[request.columns[i]];
      if (!request.types.empty()) field.type = request.types[i];
      field_of_column_.push_back(std::ranges::find(fields, field) - fields.begin());
      if (field_of_column_.back() == fields.size()) fields.push_back(std::move(field));
    }
    row_type_ = DataType::structure(std::move(fields));

    const uint64_t share = total_size(files_) / (workers_.size() * partitions_per_worker);
    partition_size_ = std::clamp(share, min_partition_size, max_partition_size);
    for (size_t file = 0; file < files_.size(); ++file) {
      uint64_t begin = 0;
      do partitions_.push_back({file, begin});
      while ((begin += partition_size_) < files_[file].info.size);
    }
  }

  size_t partitions() const override { return partitions_.size(); }
  size_t file_of(size_t partition) const override { return partitions_[partition].file; }

  void read(size_t partition, Emit emit) const override {
    const auto [file, begin] = partitions_[partition];
    reading(files_[file], [&] {
      ContainerReader container(files_[file].open());
      container.restrict_to(begin, begin + partition_size_);
      read_blocks(container, emit);
    });
  }

 private:
  struct Partition {
    size_t file;
    uint64_t begin;
  };

  void read_blocks(ContainerReader& container, Emit emit) const {
    const TypeRef written = parse_schema(container.schema());
    ColumnBuilder rows(row_type_);
    const Step decode = row_decoder(*written, expected_ ? *expected_ : *written, rows,
                                    container.has_julian_dates());
    size_t count = 0;
    size_t bytes = 0;
    const auto flush = [&] {
      bytes = 0;
      const Column fields = rows.finish();
      Batch batch{{}, std::exchange(count, 0)};
      for (const size_t field : field_of_column_) batch.columns.push_back(fields->children[field]);
      return emit(batch);
    };
    while (const auto block = container.next_block()) {
      workers_.check_cancelled();
      Input in(block->bytes);
      in.expect(block->rows, written->min_bytes);
      for (uint64_t row = 0; row < block->rows; ++row) {
        decode(in);
        if (++count == batch_capacity && !flush()) return;
      }
      if (in.remaining() > 0) throw damage("a block has more bytes than its rows take");
      if ((bytes += block->bytes.size()) > max_batch_bytes && count > 0 && !flush()) return;
    }
    if (count > 0) flush();
  }

  DataFiles files_;
  TypeRef expected_;
  const Workers& workers_;
  DataType row_type_;
  std::vector<size_t> field_of_column_;  // a column may be asked for twice
  uint64_t partition_size_ = 0;
  std::vector<Partition> partitions_;
};

DataType type_in(std::span<const DataFile> files, const Workers& workers) {
  std::vector<DataType> types(files.size());
  workers.for_each(files.size(), [&](size_t i, size_t /*worker*/) {
    types[i] = reading(files[i], [&] {
      return row_type(*parse_schema(ContainerReader(files[i].open()).schema()));
    });
  });
  DataType all = types[0];
  for (size_t i = 1; i < files.size(); ++i) {
    all = reading(files[i], [&] { return merged(all, types[i], ""); });
  }
  return all;
}

// As if all were like the first block of the largest file.
std::optional<double> estimate_rows(const DataFiles& files) {
  if (files.empty()) return 0;
  const DataFile& largest =
      *std::ranges::max_element(files, {}, [](const DataFile& file) { return file.info.size; });
  try {
    return ContainerReader(largest.open()).rows_per_byte() * static_cast<double>(total_size(files));
  } catch (const Fault&) {
    return std::nullopt;  // damage is for the queries that read this file to report
  }
}

class AvroReader final : public FileReader {
 public:
  AvroReader(const ReadRequest& request, Context& context) : schema_(request.schema) {
    DataType row;
    if (const auto text = request.options.text("avroSchema")) {
      explaining("Cannot use the option `avroSchema`", [&] {
        expected_ = parse_reader_schema(*text);
        row = row_type(*expected_);
      });
    }
    const bool merge = request.options.flag("mergeSchema", true);
    if (schema_.empty()) {
      const std::span files(request.files);
      if (!row) row = type_in(merge ? files : files.first(1), workers_in(context));
      schema_.assign(row.fields().begin(), row.fields().end());
    }
    // Another file may lack a field.
    for (Field& field : schema_) field.nullable = true;
    rows_ = estimate_rows(request.files);
  }

  const Schema& schema() const override { return schema_; }
  bool prunes_fields() const override { return true; }
  std::optional<double> estimated_rows() const override { return rows_; }
  std::unique_ptr<FileScanner> scan(DataFiles files, const ScanRequest& request) const override {
    return std::make_unique<AvroScanner>(std::move(files), schema_, expected_, request);
  }

 private:
  Schema schema_;
  TypeRef expected_;
  std::optional<double> rows_;
};

}  // namespace

std::unique_ptr<FileReader> make_reader(const ReadRequest& request, Context& context) {
  return std::make_unique<AvroReader>(request, context);
}

}  // namespace graft::avro
