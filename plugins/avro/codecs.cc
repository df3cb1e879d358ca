#include "graft/plugins/avro/codecs.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <bzlib.h>
#include <snappy.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "graft/plugins/avro/fault.h"
#include "graft/trees/wording.h"

namespace graft::avro {
namespace {

constexpr size_t growth = 64 << 10;

Fault undecodable() { return damage("a compressed block is damaged"); }

// Given valid arguments, a compressor can fail only for lack of memory.
void check_allocated(bool succeeded) {
  if (!succeeded) throw std::bad_alloc();
}

std::string_view unchanged(std::string_view block, Output& /*scratch*/) { return block; }

// Drives a stream of zlib's or of bzip2's, which are alike, until `step` gives `finished`.
template <class Stream, class Step>
std::string_view pump(Stream& stream, std::string_view block, Output& out, int finished,
                      Step step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(block.data()));
  stream.avail_in = static_cast<unsigned>(block.size());
  while (true) {
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.room(growth).data());
    stream.avail_out = growth;
    const int status = step();
    out.advance(growth - stream.avail_out);
    check_block_size(out.size());
    if (status == finished) return out.view();
    if (status < 0 || stream.avail_out > 0) throw undecodable();
  }
}

constexpr int raw_deflate = -MAX_WBITS;

std::string_view to_deflate(std::string_view block, Output& out) {
  z_stream stream{};
  check_allocated(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, raw_deflate, 8,
                               Z_DEFAULT_STRATEGY) == Z_OK);
  const absl::Cleanup end = [&] { deflateEnd(&stream); };
  return pump(stream, block, out, Z_STREAM_END, [&] { return deflate(&stream, Z_FINISH); });
}

std::string_view from_deflate(std::string_view block, Output& out) {
  z_stream stream{};
  check_allocated(inflateInit2(&stream, raw_deflate) == Z_OK);
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  return pump(stream, block, out, Z_STREAM_END, [&] { return inflate(&stream, Z_NO_FLUSH); });
}

std::string_view to_bzip2(std::string_view block, Output& out) {
  bz_stream stream{};
  check_allocated(BZ2_bzCompressInit(&stream, 1, 0, 0) == BZ_OK);
  const absl::Cleanup end = [&] { BZ2_bzCompressEnd(&stream); };
  return pump(stream, block, out, BZ_STREAM_END,
              [&] { return BZ2_bzCompress(&stream, BZ_FINISH); });
}

std::string_view from_bzip2(std::string_view block, Output& out) {
  bz_stream stream{};
  check_allocated(BZ2_bzDecompressInit(&stream, 0, 0) == BZ_OK);
  const absl::Cleanup end = [&] { BZ2_bzDecompressEnd(&stream); };
  return pump(stream, block, out, BZ_STREAM_END, [&] { return BZ2_bzDecompress(&stream); });
}

// A Snappy block ends with the CRC-32 of its contents, big-endian.
uint32_t checksum(std::string_view bytes) {
  const auto* start = reinterpret_cast<const Bytef*>(bytes.data());
  return __builtin_bswap32(static_cast<uint32_t>(crc32_z(0, start, bytes.size())));
}

std::string_view to_snappy(std::string_view block, Output& out) {
  char* room = out.room(snappy::MaxCompressedLength(block.size())).data();
  size_t size = 0;
  snappy::RawCompress(block.data(), block.size(), room, &size);
  out.advance(size);
  out.write_raw(checksum(block));
  return out.view();
}

std::string_view from_snappy(std::string_view block, Output& out) {
  constexpr size_t max_ratio = 22;  // three bytes copy at most 64
  if (block.size() < sizeof(uint32_t)) throw undecodable();
  Input in(block);
  const std::string_view packed = in.take(block.size() - sizeof(uint32_t));
  size_t size = 0;
  if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &size) ||
      size > max_ratio * packed.size() ||
      !snappy::RawUncompress(packed.data(), packed.size(), out.room(size).data())) {
    throw undecodable();
  }
  out.advance(size);
  if (in.read_raw<uint32_t>() != checksum(out.view())) throw damage("a block fails its checksum");
  return out.view();
}

std::string_view to_zstandard(std::string_view block, Output& out) {
  const std::span room = out.room(ZSTD_compressBound(block.size()));
  const size_t size =
      ZSTD_compress(room.data(), room.size(), block.data(), block.size(), ZSTD_CLEVEL_DEFAULT);
  check_allocated(!ZSTD_isError(size));
  out.advance(size);
  return out.view();
}

// As a stream, because Java's frames do not state their size.
std::string_view from_zstandard(std::string_view block, Output& out) {
  ZSTD_DCtx* stream = ZSTD_createDCtx();
  check_allocated(stream != nullptr);
  const absl::Cleanup end = [&] { ZSTD_freeDCtx(stream); };
  ZSTD_inBuffer from{block.data(), block.size(), 0};
  while (true) {
    const std::span room = out.room(growth);
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const size_t pending = ZSTD_decompressStream(stream, &to, &from);
    out.advance(to.pos);
    check_block_size(out.size());
    const bool used_up = from.pos == from.size;
    if (pending == 0 && used_up) return out.view();
    if (ZSTD_isError(pending) || (used_up && to.pos < to.size)) throw undecodable();
  }
}

constexpr Codec codecs[] = {
    {"null", "uncompressed", unchanged, unchanged},
    {"snappy", "snappy", to_snappy, from_snappy},
    {"deflate", "deflate", to_deflate, from_deflate},
    {"zstandard", "zstandard", to_zstandard, from_zstandard},
    {"bzip2", "bzip2", to_bzip2, from_bzip2},
};

const Codec& find_codec(std::string_view Codec::* spelling, std::string_view name) {
  std::vector<std::string> known;
  for (const Codec& codec : codecs) {
    if (absl::EqualsIgnoreCase(codec.*spelling, name)) return codec;
    known.emplace_back(codec.*spelling);
  }
  throw Fault("CODEC_NOT_AVAILABLE",
              fmt::format("the codec `{}` is not {}", shortened(name), listed(known, "or")));
}

}  // namespace

void check_block_size(uint64_t bytes) {
  if (bytes > INT32_MAX) throw damage("a block has more than 2 GB");
}

const Codec& codec_in_header(std::string_view name) { return find_codec(&Codec::name, name); }
const Codec& codec_for_option(std::string_view option) {
  return find_codec(&Codec::option, option);
}

}  // namespace graft::avro
