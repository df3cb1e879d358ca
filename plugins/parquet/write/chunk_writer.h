#pragma once

#include <arrow/util/compression.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include <memory>
#include <vector>

#include "graft/plugins/parquet/write/shredding.h"
#include "graft/plugins/parquet/write/values.h"

namespace graft::parquet_source {

// Shared by the leaves of one file.
struct PageCompressor {
  std::unique_ptr<arrow::util::Codec> codec;  // null for none
  ByteBuffer page{};
  ByteBuffer compressed{};
};

// Holds one leaf's part of a row group, as compressed pages, until the group is written.
class ChunkWriter {
 public:
  ChunkWriter(DataType type, const parquet::ColumnDescriptor& leaf, PageCompressor& compressor);

  void add(const Shreds& shreds);
  size_t buffered_bytes() const { return stored_bytes_ + open_bytes(); }
  // Writes the chunk and starts the next. Returns its size before compression.
  int64_t write(parquet::PageWriter& out, parquet::ColumnChunkMetaDataBuilder& metadata);

 private:
  struct Page {
    ByteBuffer bytes;
    parquet::DataPageV1 header;  // points into `bytes`
  };

  size_t open_bytes() const;
  void end_page();
  void append_levels(const std::vector<uint16_t>& levels, int16_t max);

  const parquet::ColumnDescriptor& leaf_;
  PageCompressor& compressor_;
  std::unique_ptr<ValueEncoder> values_;

  // Of the open page. A list of levels is empty while all of them are at their maximum.
  std::vector<uint16_t> definitions_;
  std::vector<uint16_t> repetitions_;
  size_t entries_ = 0;
  size_t nulls_ = 0;
  size_t rows_ = 0;

  std::vector<Page> pages_;
  size_t stored_bytes_ = 0;
  int64_t stored_rows_ = 0;
};

}  // namespace graft::parquet_source
