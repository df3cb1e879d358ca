#pragma once

// Files read or written from start to end, through gzip or Zstandard.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "graft/files/file_system.h"
#include "graft/trees/field.h"

namespace graft {

GRAFT_ENUM(Compression, none, gzip, zstd);

// By the file's first bytes. Throws for a compression that Graft does not read, and names it.
Compression compression_of(const InputFile& file, std::string_view path);
// From the option `compression`.
Compression compression_named(std::string_view name);
// Empty, `.gz` or `.zst`.
std::string_view extension_of(Compression compression);

class InputStream {
 public:
  virtual ~InputStream() = default;
  // Fills `into`, unless the end comes first. Throws if the file is cut short or damaged.
  virtual size_t read(std::span<char> into) = 0;
};

// The bytes as they are stored, from an offset on.
std::unique_ptr<InputStream> stream_from(std::shared_ptr<const InputFile> file, uint64_t offset);
// `path` is for errors.
std::unique_ptr<InputStream> decompressed(std::shared_ptr<const InputFile> file,
                                          Compression compression, std::string_view path);
std::unique_ptr<OutputFile> compressed(std::unique_ptr<OutputFile> file, Compression compression);

}  // namespace graft
