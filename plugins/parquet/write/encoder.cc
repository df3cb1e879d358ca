// Writes a file: row groups, then the page index and the footer.

#include "graft/plugins/parquet/write/encoder.h"

#include <absl/strings/ascii.h>
#include <arrow/io/interfaces.h>
#include <fmt/format.h>
#include <parquet/file_writer.h>
#include <parquet/page_index.h>

#include <algorithm>
#include <utility>

#include "graft/algebra/data/slots.h"
#include "graft/plugins/parquet/type_notes.h"
#include "graft/plugins/parquet/write/chunk_writer.h"

namespace graft::parquet_source {
namespace {

// A row group ends with the batch that reaches either.
constexpr size_t row_group_rows = 60 * batch_capacity;
constexpr size_t row_group_bytes = 32 << 20;
// Batches with a larger column are cut, as pages end only between them.
constexpr size_t max_batch_bytes = 8 << 20;

struct Codec {
  std::string_view name;
  arrow::Compression::type compression;
  std::string_view extension;
};
constexpr Codec codecs[] = {
    {"snappy", arrow::Compression::SNAPPY, ".snappy"},
    {"none", arrow::Compression::UNCOMPRESSED, ""},
    {"uncompressed", arrow::Compression::UNCOMPRESSED, ""},
    {"gzip", arrow::Compression::GZIP, ".gz"},
    {"zstd", arrow::Compression::ZSTD, ".zstd"},
    {"brotli", arrow::Compression::BROTLI, ".br"},
    {"lz4", arrow::Compression::LZ4_HADOOP, ".lz4hadoop"},
    {"lz4_raw", arrow::Compression::LZ4, ".lz4raw"},
};

const Codec& codec_in(const Options& options) {
  const std::string name = absl::AsciiStrToLower(options.text("compression").value_or("snappy"));
  const auto* codec = std::ranges::find(codecs, name, &Codec::name);
  if (codec != std::end(codecs)) return *codec;
  throw Error("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
              "Parquet's `compression` is snappy, zstd, gzip, brotli, lz4, lz4_raw or none.");
}

// Gathers Arrow's small writes.
class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  arrow::Status Write(const void* data, int64_t size) override {
    constexpr size_t small = 32 << 10;
    const std::string_view bytes(static_cast<const char*>(data), size);
    if (pending_.size() + bytes.size() > small) flush();
    bytes.size() > small ? file_->write(bytes) : pending_.append(bytes);
    position_ += size;
    return {};
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

  void finish() {
    flush();
    file_->close();
  }

 private:
  void flush() {
    if (pending_.size() > 0) file_->write(pending_.view());
    pending_.truncate(0);
  }

  std::unique_ptr<OutputFile> file_;
  ByteBuffer pending_;
  int64_t position_ = 0;
};

// What the files of one write have in common.
struct Design {
  Layout layout;
  parquet::SchemaDescriptor schema;
  arrow::Compression::type compression;
  std::shared_ptr<parquet::WriterProperties> properties;
  std::shared_ptr<const arrow::KeyValueMetadata> notes;
};

// About how much some rows take before compression, where their number does not tell.
size_t varying_bytes(const ColumnData& column, size_t begin, size_t end) {
  size_t bytes = 0;
  if (column.type.storage() == Storage::record) {
    for (const Column& field : column.children) bytes += varying_bytes(*field, begin, end);
  } else if (column.type.storage() == Storage::list) {
    for (size_t row = begin; row < end; ++row) {
      const auto [offset, size] =
          column.is_null(row) ? ListRange{} : column.slots<ListRange>()[row];
      bytes += size * sizeof(int64_t) + varying_bytes(*column.children[0], offset, offset + size);
    }
  } else if (column.type.storage() == Storage::string) {
    for (size_t row = begin; row < end; ++row) bytes += slot_at<StringRef>(column, row).size();
  }
  return bytes;
}

class ParquetEncoder final : public FileEncoder {
 public:
  ParquetEncoder(std::shared_ptr<const Design> design, std::unique_ptr<OutputFile> file)
      : design_(std::move(design)),
        sink_(std::make_shared<Sink>(std::move(file))),
        footer_(parquet::FileMetaDataBuilder::Make(&design_->schema, design_->properties)),
        index_(parquet::PageIndexBuilder::Make(&design_->schema)),
        compressor_{parquet::GetCodec(design_->compression)} {
    for (int leaf = 0; const DataType type : design_->layout.leaves) {
      chunks_.emplace_back(type, *design_->schema.Column(leaf++), compressor_);
    }
    PARQUET_THROW_NOT_OK(sink_->Write(parquet::kParquetMagic, sizeof parquet::kParquetMagic));
  }

  void write(const Batch& batch) override {
    writing([&] { add(batch); });
  }

  void finish() override {
    writing([&] {
      end_row_group();
      index_->Finish();
      const auto written = index_->WriteTo(sink_.get());
      footer_->SetIndexLocations(parquet::IndexKind::kColumnIndex, written.column_index_locations);
      footer_->SetIndexLocations(parquet::IndexKind::kOffsetIndex, written.offset_index_locations);
      parquet::WriteFileMetaData(*footer_->Finish(design_->notes), sink_.get());
    });
    sink_->finish();
  }

 private:
  static void writing(absl::FunctionRef<void()> work) try { work(); } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw Error("TASK_WRITE_FAILED", fmt::format("Cannot write Parquet: {}", error.what()));
  }

  void add(const Batch& batch) {
    if (batch.size == 0) return;
    const auto is_large = [](const Column& column) {
      return varying_bytes(*column, 0, column->size) > max_batch_bytes;
    };
    if (batch.size > 1 && std::ranges::any_of(batch.columns, is_large)) {
      const size_t half = batch.size / 2;
      for (const auto& [start, size] : {std::pair(0UL, half), std::pair(half, batch.size - half)}) {
        Batch part{{}, size};
        for (const Column& column : batch.columns)
          part.columns.push_back(slice(column, start, size));
        add(part);
      }
      return;
    }
    auto chunk = chunks_.begin();
    size_t bytes = 0;
    for (const Column& column : batch.columns) {
      shred(column, [&](const Shreds& shreds) {
        chunk->add(shreds);
        bytes += chunk++->buffered_bytes();
      });
    }
    rows_ += batch.size;
    if (rows_ >= row_group_rows || bytes >= row_group_bytes) end_row_group();
  }

  void end_row_group() {
    if (rows_ == 0) return;
    parquet::RowGroupMetaDataBuilder* group = footer_->AppendRowGroup();
    index_->AppendRowGroup();
    int64_t bytes = 0;
    for (int leaf = 0; ChunkWriter& chunk : chunks_) {
      parquet::ColumnChunkMetaDataBuilder* metadata = group->NextColumnChunk();
      const auto pages = parquet::PageWriter::Open(
          sink_, design_->compression, metadata, -1, -1, arrow::default_memory_pool(),
          /*buffered_row_group=*/false, nullptr, nullptr, /*page_write_checksum_enabled=*/true,
          index_->GetColumnIndexBuilder(leaf), index_->GetOffsetIndexBuilder(leaf));
      bytes += chunk.write(*pages, *metadata);
      ++leaf;
    }
    group->set_num_rows(static_cast<int64_t>(std::exchange(rows_, 0)));
    group->Finish(bytes);
  }

  std::shared_ptr<const Design> design_;
  std::shared_ptr<Sink> sink_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::unique_ptr<parquet::PageIndexBuilder> index_;
  PageCompressor compressor_;
  std::vector<ChunkWriter> chunks_;
  size_t rows_ = 0;
};

}  // namespace

FileEncoding parquet_encoding(const Options& options, const Schema& schema) {
  const Codec& codec = codec_in(options);
  const auto design = std::make_shared<Design>();
  design->layout = layout_of(schema);
  design->schema.Init(design->layout.root);
  design->compression = codec.compression;
  // Readers trust the statistics of strings only if they can parse a version from this.
  design->properties = parquet::WriterProperties::Builder()
                           .compression(codec.compression)
                           ->created_by("graft version " GRAFT_VERSION " (build 0)")
                           ->build();
  design->notes = type_notes(schema);
  return {fmt::format("{}.parquet", codec.extension), [design](std::unique_ptr<OutputFile> file) {
            return std::make_unique<ParquetEncoder>(design, std::move(file));
          }};
}

}  // namespace graft::parquet_source
