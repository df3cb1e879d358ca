#include "graft/files/streams.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>
#include <string>
#include <utility>

#include "graft/trees/error.h"

namespace graft {
namespace {

using namespace std::string_view_literals;

constexpr size_t buffer_size = 128 << 10;
// zlib counts in 32 bits.
constexpr size_t max_step = 1 << 30;
constexpr int gzip_window = MAX_WBITS + 16;

struct Foreign {
  std::string_view name;
  std::string_view extension;
  std::string_view magic{};  // Hadoop's own framings have none
};
constexpr auto foreign_compressions = std::to_array<Foreign>({
    {"bzip2", ".bz2", "BZh91AY&SY"},
    {"xz", ".xz", "\xFD\x37zXZ"},
    {"zip", ".zip", "PK\x03\x04"},
    {"LZ4", ".lz4", "\x04\x22\x4D\x18"},
    {"Snappy", ".snappy", "\xFF\x06\0\0sNaPpY"sv},
    {"deflate", ".deflate"},
});

class PlainStream final : public InputStream {
 public:
  PlainStream(std::shared_ptr<const InputFile> file, uint64_t offset)
      : file_(std::move(file)), offset_(std::min(offset, file_->size())) {}

  size_t read(std::span<char> into) override {
    into = into.first(std::min<uint64_t>(into.size(), file_->size() - offset_));
    file_->read(offset_, into);
    offset_ += into.size();
    return into.size();
  }

 private:
  std::shared_ptr<const InputFile> file_;
  uint64_t offset_;
};

// A compressed file is one or more frames, end to end.
class Decompressor : public InputStream {
 public:
  Decompressor(std::shared_ptr<const InputFile> file, std::string_view path)
      : source_(std::move(file), 0), path_(path) {}
  Decompressor(const Decompressor&) = delete;

  size_t read(std::span<char> into) final {
    std::span<char> room = into;
    while (!room.empty()) {
      if (input_.empty()) input_ = {buffer_.get(), source_.read({buffer_.get(), buffer_size})};
      const bool at_end = input_.empty();
      if (at_end && between_frames_) break;
      const size_t before = room.size();
      between_frames_ = step(input_, room, between_frames_);
      if (at_end && !between_frames_ && room.size() == before) throw failure("it is cut short");
    }
    return into.size() - room.size();
  }

 protected:
  // Takes from the front of `input`, and fills the front of `room`. True at the end of a frame.
  virtual bool step(std::string_view& input, std::span<char>& room, bool between_frames) = 0;

  Error failure(std::string_view why) const {
    return {"FAILED_READ_FILE", fmt::format("Cannot decompress {}: {}.", path_, why)};
  }

 private:
  PlainStream source_;
  std::string path_;
  std::shared_ptr<char[]> buffer_ = allocate<char>(buffer_size);
  std::string_view input_;
  bool between_frames_ = false;
};

// Calls inflate() or deflate(), and moves both ranges past what it has used.
int run_zlib(int (*work)(z_stream*, int), z_stream& stream, int flush, std::string_view& input,
             std::span<char>& room) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = std::min(input.size(), max_step);
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = std::min(room.size(), max_step);
  const int status = work(&stream, flush);
  input.remove_prefix(reinterpret_cast<const char*>(stream.next_in) - input.data());
  room = room.subspan(reinterpret_cast<char*>(stream.next_out) - room.data());
  return status;
}

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor(std::shared_ptr<const InputFile> file, std::string_view path)
      : Decompressor(std::move(file), path) {
    if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }

 private:
  bool step(std::string_view& input, std::span<char>& room, bool between_frames) override {
    if (between_frames) {
      // As gzip does, pass over the zeros that pad a file to whole blocks.
      input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
      if (input.empty()) return true;
      inflateReset(&stream_);
    }
    const int status = run_zlib(inflate, stream_, Z_NO_FLUSH, input, room);
    if (status == Z_OK || status == Z_BUF_ERROR) return false;
    if (status == Z_STREAM_END) return true;
    throw failure(fmt::format("it is damaged ({})", stream_.msg ? stream_.msg : zError(status)));
  }

  z_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor(std::shared_ptr<const InputFile> file, std::string_view path)
      : Decompressor(std::move(file), path) {
    if (!stream_) throw std::bad_alloc();
  }
  ~ZstdDecompressor() override { ZSTD_freeDCtx(stream_); }

 private:
  bool step(std::string_view& input, std::span<char>& room, bool /*between_frames*/) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_, &out, &in);
    if (ZSTD_isError(status)) throw failure(ZSTD_getErrorName(status));
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  }

  ZSTD_DCtx* stream_ = ZSTD_createDCtx();
};

class Compressor : public OutputFile {
 public:
  explicit Compressor(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}
  Compressor(const Compressor&) = delete;

  void write(std::string_view bytes) final {
    while (!bytes.empty()) put(bytes, false);
  }
  void close() final {
    for (std::string_view nothing; !put(nothing, true);) {
    }
    file_->close();
  }

 protected:
  // Takes from the front of `input`, and fills the front of `room`. True once it has finished.
  virtual bool step(std::string_view& input, std::span<char>& room, bool finish) = 0;

 private:
  bool put(std::string_view& input, bool finish) {
    std::span<char> room(buffer_.get(), buffer_size);
    const bool finished = step(input, room, finish);
    file_->write({buffer_.get(), room.data()});
    return finished;
  }

  std::unique_ptr<OutputFile> file_;
  std::shared_ptr<char[]> buffer_ = allocate<char>(buffer_size);
};

class GzipCompressor final : public Compressor {
 public:
  explicit GzipCompressor(std::unique_ptr<OutputFile> file) : Compressor(std::move(file)) {
    constexpr int default_memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, default_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipCompressor() override { deflateEnd(&stream_); }

 private:
  bool step(std::string_view& input, std::span<char>& room, bool finish) override {
    const int status = run_zlib(deflate, stream_, finish ? Z_FINISH : Z_NO_FLUSH, input, room);
    if (status == Z_STREAM_ERROR) throw internal_error(zError(status));
    return status == Z_STREAM_END;
  }

  z_stream stream_{};
};

class ZstdCompressor final : public Compressor {
 public:
  explicit ZstdCompressor(std::unique_ptr<OutputFile> file) : Compressor(std::move(file)) {
    if (!stream_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(stream_, ZSTD_c_checksumFlag, 1);
  }
  ~ZstdCompressor() override { ZSTD_freeCCtx(stream_); }

 private:
  bool step(std::string_view& input, std::span<char>& room, bool finish) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t left =
        ZSTD_compressStream2(stream_, &out, &in, finish ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left)) throw internal_error(ZSTD_getErrorName(left));
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return left == 0;
  }

  ZSTD_CCtx* stream_ = ZSTD_createCCtx();
};

bool is_zstd(std::string_view head) {
  // pzstd starts with a skippable frame, whose first byte is one of sixteen.
  const bool skips = head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "*M\x18";
  return skips || head.starts_with("\x28\xB5\x2F\xFD");
}

}  // namespace

Compression compression_of(const InputFile& file, std::string_view path) {
  constexpr uint64_t longest_magic = 10;
  std::string head(std::min(file.size(), longest_magic), '\0');
  file.read(0, head);
  if (head.starts_with("\x1F\x8B")) return Compression::gzip;
  if (is_zstd(head)) return Compression::zstd;
  for (const Compression named : {Compression::gzip, Compression::zstd}) {
    // It is cut short within its magic number, which reading it will report.
    if (head.size() < 4 && absl::EndsWithIgnoreCase(path, extension_of(named))) return named;
  }
  for (const auto& [name, extension, magic] : foreign_compressions) {
    if (absl::EndsWithIgnoreCase(path, extension) || (!magic.empty() && head.starts_with(magic))) {
      throw Error("CODEC_NOT_AVAILABLE",
                  fmt::format("{} is compressed with {}. Graft reads gzip and zstd.", path, name));
    }
  }
  return Compression::none;
}

Compression compression_named(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (lower == "none" || lower == "uncompressed") return Compression::none;
  if (lower == "gzip") return Compression::gzip;
  if (lower == "zstd" || lower == "zstandard") return Compression::zstd;
  throw Error("CODEC_NOT_AVAILABLE",
              fmt::format("The option `compression` must be none, gzip or zstd, not '{}'.", name));
}

std::string_view extension_of(Compression compression) {
  if (compression == Compression::none) return "";
  return compression == Compression::gzip ? ".gz" : ".zst";
}

std::unique_ptr<InputStream> stream_from(std::shared_ptr<const InputFile> file, uint64_t offset) {
  return std::make_unique<PlainStream>(std::move(file), offset);
}

std::unique_ptr<InputStream> decompressed(std::shared_ptr<const InputFile> file,
                                          Compression compression, std::string_view path) {
  if (compression == Compression::none) return stream_from(std::move(file), 0);
  if (compression == Compression::gzip) {
    return std::make_unique<GzipDecompressor>(std::move(file), path);
  }
  return std::make_unique<ZstdDecompressor>(std::move(file), path);
}

std::unique_ptr<OutputFile> compressed(std::unique_ptr<OutputFile> file, Compression compression) {
  if (compression == Compression::none) return file;
  if (compression == Compression::gzip) return std::make_unique<GzipCompressor>(std::move(file));
  return std::make_unique<ZstdCompressor>(std::move(file));
}

}  // namespace graft
