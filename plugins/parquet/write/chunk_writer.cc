#include "graft/plugins/parquet/write/chunk_writer.h"

#include <arrow/buffer.h>
#include <parquet/exception.h>

#include <bit>

#include "graft/plugins/parquet/runs.h"

namespace graft::parquet_source {
namespace {

// A page ends with the batch that reaches either.
constexpr size_t page_rows = 20'000;
constexpr size_t page_bytes = 1 << 20;

std::shared_ptr<arrow::Buffer> buffer_over(const ByteBuffer& bytes) {
  return std::make_shared<arrow::Buffer>(bytes.view());
}

ByteBuffer compress_page(PageCompressor& compressor) {
  auto& [codec, page, compressed] = compressor;
  if (page.size() > INT32_MAX / 2) throw std::length_error("a row holds more than 1 GB");
  if (codec) {
    const auto size = static_cast<int64_t>(page.size());
    const auto* bytes = reinterpret_cast<const uint8_t*>(page.view().data());
    const int64_t room = codec->MaxCompressedLen(size, bytes);
    compressed.truncate(0);
    auto* out = reinterpret_cast<uint8_t*>(compressed.extend(room));
    PARQUET_ASSIGN_OR_THROW(const int64_t used, codec->Compress(size, bytes, room, out));
    compressed.truncate(used);
  }
  ByteBuffer exact;
  exact.append((codec ? compressed : page).view());
  return exact;
}

}  // namespace

ChunkWriter::ChunkWriter(DataType type, const parquet::ColumnDescriptor& leaf,
                         PageCompressor& compressor)
    : leaf_(leaf), compressor_(compressor), values_(ValueEncoder::of(type)) {}

size_t ChunkWriter::open_bytes() const {
  return values_->buffered_bytes() + (definitions_.size() + repetitions_.size()) * sizeof(uint16_t);
}

void ChunkWriter::add(const Shreds& shreds) {
  if (shreds.values->size > 0 && !values_->add(shreds.values)) {
    end_page();
    values_->stop_coding();
    values_->add(shreds.values);
  }
  const size_t entries = std::max(shreds.rows, shreds.definitions.size());
  if (!shreds.definitions.empty()) {
    definitions_.resize(entries_, leaf_.max_definition_level());
    definitions_.insert(definitions_.end(), shreds.definitions.begin(), shreds.definitions.end());
  }
  if (leaf_.max_repetition_level() > 0) {
    repetitions_.insert(repetitions_.end(), shreds.repetitions.begin(), shreds.repetitions.end());
  }
  entries_ += entries;
  nulls_ += entries - shreds.values->size;
  rows_ += shreds.rows;
  if (rows_ >= page_rows || open_bytes() >= page_bytes) end_page();
}

void ChunkWriter::append_levels(const std::vector<uint16_t>& levels, int16_t max) {
  if (max == 0) return;
  const int width = std::bit_width(static_cast<uint16_t>(max));
  ByteBuffer runs;
  if (levels.empty()) append_repeated(max, entries_, width, runs);
  append_runs(levels, width, runs);
  compressor_.page.append_raw(static_cast<uint32_t>(runs.size()));
  compressor_.page.append(runs.view());
}

void ChunkWriter::end_page() {
  if (rows_ == 0) return;
  if (!definitions_.empty()) definitions_.resize(entries_, leaf_.max_definition_level());
  compressor_.page.truncate(0);
  append_levels(repetitions_, leaf_.max_repetition_level());
  append_levels(definitions_, leaf_.max_definition_level());
  auto [is_coded, statistics] = values_->end_page(compressor_.page);
  statistics.set_null_count(static_cast<int64_t>(nulls_));
  statistics.all_null_value = nulls_ == entries_;

  using parquet::Encoding;
  const ByteBuffer bytes = compress_page(compressor_);
  pages_.push_back(
      {bytes,
       {buffer_over(bytes), static_cast<int32_t>(entries_),
        is_coded ? Encoding::RLE_DICTIONARY : Encoding::PLAIN, Encoding::RLE, Encoding::RLE,
        static_cast<int64_t>(compressor_.page.size()), std::move(statistics), stored_rows_}});
  stored_bytes_ += bytes.size();
  stored_rows_ += static_cast<int64_t>(rows_);
  definitions_.clear();
  repetitions_.clear();
  entries_ = nulls_ = rows_ = 0;
}

int64_t ChunkWriter::write(parquet::PageWriter& out,
                           parquet::ColumnChunkMetaDataBuilder& metadata) {
  end_page();
  auto [dictionary, dictionary_size, statistics] = values_->end_chunk();
  int64_t size = 0;
  if (dictionary_size > 0) {
    size += out.WriteDictionaryPage(
        {buffer_over(dictionary), static_cast<int32_t>(dictionary_size), parquet::Encoding::PLAIN});
  }
  for (const Page& page : pages_) {
    size += out.WriteDataPage(page.header);
    statistics.set_null_count(statistics.null_count + page.header.statistics().null_count);
  }
  metadata.SetStatistics(statistics);
  out.Close(dictionary_size > 0, /*fallback=*/false);
  pages_.clear();
  stored_bytes_ = 0;
  stored_rows_ = 0;
  return size;
}

}  // namespace graft::parquet_source
