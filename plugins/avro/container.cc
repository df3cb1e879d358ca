#include "graft/plugins/avro/container.h"

#include <random>
#include <utility>

#include "graft/plugins/avro/fault.h"

namespace graft::avro {
namespace {

constexpr std::string_view magic = "Obj\1";
constexpr size_t marker_size = 16;
constexpr uint64_t header_read_ahead = 16 << 10;
constexpr uint64_t block_read_ahead = 256 << 10;
constexpr size_t bytes_per_block = 64 << 10;
constexpr size_t rows_per_block = 64 << 10;  // rows of NULLs may take no bytes

Fault cut_short() { return damage("it is cut short, or a length in it is damaged"); }

}  // namespace

ContainerReader::ContainerReader(std::shared_ptr<const InputFile> file)
    : file_(std::move(file)), end_(file_->size()), read_ahead_(header_read_ahead) {
  if (peek(magic.size()) != magic) throw damage("it does not start as an Avro data file does");
  take(magic.size());
  while (const int64_t count = read_long()) {
    if (count < 0) read_long();  // their size in bytes
    for (int64_t left = count; left != 0; left += count < 0 ? 1 : -1) {
      std::string key(read_bytes());
      metadata_[std::move(key)] = read_bytes();
    }
  }
  marker_ = take(marker_size);
  codec_ = &codec_in_header(metadata("avro.codec").value_or("null"));
}

std::optional<std::string_view> ContainerReader::metadata(std::string_view key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end()) return std::nullopt;
  return found->second;
}

bool ContainerReader::has_julian_dates() const {
  return metadata("org.apache.spark.legacyDateTime") ||
         metadata("org.apache.spark.version").value_or("").starts_with("2.");
}

double ContainerReader::rows_per_byte() {
  if (position_ >= end_) return 0;
  Input counts(peek(2 * max_long_bytes));
  const auto rows = static_cast<double>(std::max<int64_t>(counts.read_long(), 0));
  return rows / (static_cast<double>(std::max<int64_t>(counts.read_long(), 0)) + marker_size);
}

void ContainerReader::restrict_to(uint64_t begin, uint64_t end) {
  read_ahead_ = block_read_ahead;
  end_ = std::min(end + marker_size, file_->size());
  if (begin + marker_size <= position_) return;  // the header's marker is the first
  for (position_ = begin; position_ + marker_size < end_;) {
    const std::string_view bytes = peek(bytes_per_block + marker_size);
    if (const size_t found = bytes.find(marker_); found != std::string_view::npos) {
      position_ += found + marker_size;
      return;
    }
    position_ += bytes_per_block;
  }
  position_ = end_;
}

// Each block is checked to end in a marker, and the next starts there, whoever reads it. So damage
// to a marker cannot hide a block.
std::optional<Block> ContainerReader::next_block() {
  if (position_ >= end_) return std::nullopt;
  const uint64_t start = position_;
  const auto rows = static_cast<uint64_t>(read_long());
  const auto size = static_cast<uint64_t>(read_long());
  if (size > file_->size()) throw cut_short();
  const std::string_view stored = take(size + marker_size);
  if (!stored.ends_with(marker_)) {
    throw damage(fmt::format("the block at byte {} does not end with the file's marker", start));
  }
  decompressed_.clear();
  return Block{rows, codec_->decompress(stored.substr(0, size), decompressed_)};
}

std::string_view ContainerReader::peek(uint64_t size) {
  const uint64_t left = file_->size() - position_;
  size = std::min(size, left);
  if (position_ < window_start_ || position_ + size > window_start_ + window_.size()) {
    const uint64_t length = std::min(std::max(size, read_ahead_), left);
    window_.clear();
    file_->read(position_, window_.room(length).first(length));
    window_.advance(length);
    window_start_ = position_;
  }
  return window_.view().substr(position_ - window_start_, size);
}

std::string_view ContainerReader::take(uint64_t size) {
  if (size > file_->size() - position_) throw cut_short();
  check_block_size(size);
  const std::string_view bytes = peek(size);
  position_ += size;
  return bytes;
}

int64_t ContainerReader::read_long() {
  const std::string_view bytes = peek(max_long_bytes);
  if (std::ranges::all_of(bytes, [](char byte) { return byte & 0x80; })) throw cut_short();
  Input in(bytes);
  const int64_t value = in.read_long();
  position_ += bytes.size() - in.remaining();
  return value;
}

ContainerWriter::ContainerWriter(std::unique_ptr<OutputFile> file, std::string_view schema,
                                 const Codec& codec)
    : file_(std::move(file)), codec_(codec), marker_(marker_size, 0) {
  std::random_device random;
  std::ranges::generate(marker_, [&] { return static_cast<char>(random()); });
  framed_.append(magic);
  framed_.write_long(2);
  framed_.write_bytes("avro.schema");
  framed_.write_bytes(schema);
  framed_.write_bytes("avro.codec");
  framed_.write_bytes(codec.name);
  framed_.write_long(0);
  framed_.append(marker_);
  file_->write(framed_.view());
}

void ContainerWriter::end_row() {
  if (++rows_ == rows_per_block || block_.size() >= bytes_per_block) write_block();
}

void ContainerWriter::close() {
  if (rows_ > 0) write_block();
  file_->close();
}

void ContainerWriter::write_block() {
  check_block_size(block_.size());
  compressed_.clear();
  framed_.clear();
  framed_.write_count(std::exchange(rows_, 0));
  framed_.write_bytes(codec_.compress(block_.view(), compressed_));
  framed_.append(marker_);
  file_->write(framed_.view());
  block_.clear();
}

}  // namespace graft::avro
