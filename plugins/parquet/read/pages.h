#pragma once

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <memory>
#include <string_view>

#include "graft/algebra/data/memory.h"
#include "graft/files/file_system.h"

namespace graft::parquet_source {

struct RowGroup {
  const InputFile& file;
  const parquet::FileMetaData& footer;
  std::unique_ptr<parquet::RowGroupMetaData> metadata;
};

// Padded, as every allocation is.
struct PageBytes {
  std::string_view bytes;
  Owner owner;
};

// The pages of one leaf in one row group. A page is decompressed only when it is asked for.
class Pages {
 public:
  Pages(const RowGroup& group, int leaf);

  // Moves to the next data page. Null after the last.
  const parquet::DataPage* next();
  // The levels, which a page of the second version keeps outside its compression.
  std::string_view open_levels() const;
  // The rest.
  PageBytes body();

  // Of the dictionary, once next() has passed it.
  size_t dictionary_size() const { return dictionary_ ? dictionary_->num_values() : 0; }
  PageBytes dictionary_body();

 private:
  class Stream;

  PageBytes decompress(std::string_view bytes, int64_t size, Owner owner);

  std::shared_ptr<Stream> stream_;
  std::unique_ptr<parquet::PageReader> headers_;
  std::unique_ptr<arrow::util::Codec> codec_;  // null for none
  int64_t entries_left_;
  std::shared_ptr<parquet::DataPage> page_;
  std::shared_ptr<parquet::DictionaryPage> dictionary_;
  int64_t dictionary_bytes_ = 0;
};

}  // namespace graft::parquet_source
