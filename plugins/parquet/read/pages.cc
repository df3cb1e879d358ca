#include "graft/plugins/parquet/read/pages.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>
#include <snappy.h>
#include <sys/uio.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace graft::parquet_source {
namespace {

class OwnedBuffer final : public arrow::Buffer {
 public:
  OwnedBuffer(std::string_view bytes, Owner owner) : Buffer(bytes), owner_(std::move(owner)) {}

 private:
  Owner owner_;
};

std::string_view bytes_of(const parquet::Page& page) { return std::string_view(*page.buffer()); }

// Arrow does not give this for a dictionary page. In Thrift's compact protocol a header begins with
// two numbered integers: the page's type, then the size.
int64_t uncompressed_size(std::string_view header) {
  constexpr char next_is_i32 = 0x15;
  if (header.size() < 3 || header[0] != next_is_i32 || header[2] != next_is_i32) return -1;
  int64_t zigzag = 0;
  for (int shift = 0; const char byte : header.substr(3, 5)) {
    zigzag |= int64_t{byte & 0x7F} << shift;
    if (!(byte & 0x80)) return zigzag >> 1;
    shift += 7;
  }
  return -1;
}

bool decompress_into(arrow::util::Codec& codec, std::string_view bytes, std::span<char> out) {
  if (codec.compression_type() == arrow::Compression::SNAPPY) {
    // Arrow calls RawUncompress, which in conda-forge's build makes three calls for each element
    // and is up to 1.7 times slower.
    size_t size = 0;
    const iovec whole{out.data(), out.size()};
    return snappy::GetUncompressedLength(bytes.data(), bytes.size(), &size) && size == out.size() &&
           snappy::RawUncompressToIOVec(bytes.data(), bytes.size(), &whole, 1);
  }
  PARQUET_ASSIGN_OR_THROW(
      const int64_t size,
      codec.Decompress(std::ssize(bytes), reinterpret_cast<const uint8_t*>(bytes.data()),
                       std::ssize(out), reinterpret_cast<uint8_t*>(out.data())));
  return size == std::ssize(out);
}

}  // namespace

// A stretch of a file, read a page or more at a time into memory that pages then share.
class Pages::Stream final : public arrow::io::InputStream {
 public:
  Stream(const InputFile& file, int64_t start, int64_t end)
      : file_(file), position_(start), end_(end), window_end_(start) {}

  int64_t size_in_last_header() const { return size_in_last_header_; }

  arrow::Result<std::string_view> Peek(int64_t size) override {
    const std::string_view header = ahead(size);
    size_in_last_header_ = uncompressed_size(header);
    return header;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    const std::string_view bytes = ahead(size);
    position_ += std::ssize(bytes);
    return std::make_shared<OwnedBuffer>(bytes, window_);
  }
  arrow::Result<int64_t> Read(int64_t /*size*/, void* /*out*/) override {
    return arrow::Status::NotImplemented("copying reads");
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  std::string_view ahead(int64_t size) {
    size = std::min(size, end_ - position_);
    if (!window_ || position_ + size > window_end_) {
      // Enough for the look at the next header.
      const int64_t wanted = std::max<int64_t>(size + parquet::kDefaultPageHeaderSize, 32 << 10);
      window_size_ = std::min(wanted, end_ - position_);
      window_end_ = position_ + window_size_;
      window_ = allocate<char>(window_size_);
      file_.read(position_, std::span(window_.get(), window_size_));
    }
    return {window_.get() + window_size_ - (window_end_ - position_), static_cast<size_t>(size)};
  }

  const InputFile& file_;
  int64_t position_;
  int64_t end_;
  std::shared_ptr<char[]> window_;
  int64_t window_size_ = 0;
  int64_t window_end_;
  int64_t size_in_last_header_ = -1;
};

Pages::Pages(const RowGroup& group, int leaf) {
  const auto chunk = group.metadata->ColumnChunk(leaf);
  if (!chunk->file_path().empty()) throw std::invalid_argument("its data is in another file");
  int64_t start = chunk->data_page_offset();
  const int64_t dictionary = chunk->has_dictionary_page() ? chunk->dictionary_page_offset() : 0;
  if (dictionary > 0 && (dictionary < start || start == 0)) start = dictionary;
  const auto file_size = static_cast<int64_t>(group.file.size());
  const int64_t size = chunk->total_compressed_size();
  if (start < 0 || size < 0 || start > file_size || size > file_size - start) {
    throw std::range_error("its footer points outside it");
  }
  // Early versions of parquet-mr left the dictionary's header out of the size.
  constexpr int64_t max_missing = 100;
  stream_ =
      std::make_shared<Stream>(group.file, start, std::min(start + size + max_missing, file_size));
  codec_ = parquet::GetCodec(chunk->compression());
  entries_left_ = chunk->num_values();

  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  const bool always_compressed = group.footer.writer_version().VersionLt(
      parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
  headers_ = parquet::PageReader::Open(stream_, entries_left_, arrow::Compression::UNCOMPRESSED,
                                       properties, *group.footer.schema()->Column(leaf),
                                       always_compressed);
}

const parquet::DataPage* Pages::next() {
  while (auto page = headers_->NextPage()) {
    if (page->type() == parquet::PageType::DICTIONARY_PAGE) {
      if (dictionary_) throw std::range_error("a column has two dictionaries");
      dictionary_ = std::static_pointer_cast<parquet::DictionaryPage>(std::move(page));
      dictionary_bytes_ = stream_->size_in_last_header();
      continue;
    }
    page_ = std::static_pointer_cast<parquet::DataPage>(std::move(page));
    if ((entries_left_ -= page_->num_values()) < 0) {
      throw std::range_error("a column has more values than the footer says");
    }
    if (page_->num_values() > 0) return page_.get();
  }
  if (entries_left_ > 0) throw std::range_error("a column has fewer values than the footer says");
  return nullptr;
}

std::string_view Pages::open_levels() const {
  if (page_->type() != parquet::PageType::DATA_PAGE_V2) return {};
  const auto& page = static_cast<const parquet::DataPageV2&>(*page_);
  const int64_t size =
      int64_t{page.repetition_levels_byte_length()} + page.definition_levels_byte_length();
  if (size > page.size()) throw std::range_error("a page's levels are longer than it");
  return bytes_of(page).substr(0, size);
}

PageBytes Pages::body() {
  const auto levels = std::ssize(open_levels());
  const std::string_view bytes = bytes_of(*page_).substr(levels);
  if (page_->type() == parquet::PageType::DATA_PAGE_V2 &&
      !static_cast<const parquet::DataPageV2&>(*page_).is_compressed()) {
    return {bytes, page_->buffer()};
  }
  return decompress(bytes, page_->uncompressed_size() - levels, page_->buffer());
}

PageBytes Pages::dictionary_body() {
  if (!dictionary_) throw std::range_error("a column lacks its dictionary");
  return decompress(bytes_of(*dictionary_), dictionary_bytes_, dictionary_->buffer());
}

PageBytes Pages::decompress(std::string_view bytes, int64_t size, Owner owner) {
  if (!codec_ || bytes.empty() || size == 0)
    return {size == 0 ? bytes.substr(0, 0) : bytes, std::move(owner)};
  if (size < 0) throw std::range_error("a page's header is damaged");
  auto memory = allocate<char>(size);
  const std::span out(memory.get(), size);
  if (!decompress_into(*codec_, bytes, out)) throw std::range_error("a page does not decompress");
  return {{out.data(), out.size()}, std::move(memory)};
}

}  // namespace graft::parquet_source
