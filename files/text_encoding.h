#pragma once

// Conversion between UTF-8 and the encoding that the option `encoding` names.

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "graft/files/streams.h"

namespace graft {

// Empty for UTF-8 by any of its names. Throws if there is no such encoding.
std::string checked_encoding(std::string_view name);

// How many of the first bytes are valid UTF-8.
size_t valid_utf8_prefix(std::string_view bytes);

// As UTF-8. Bytes that do not convert end the stream with 0xFF, which UTF-8 never holds, so that
// the reader finds the place.
std::unique_ptr<InputStream> decoded(std::unique_ptr<InputStream> bytes,
                                     const std::string& encoding);
// Takes whole characters of UTF-8, and throws at one that the encoding lacks.
std::unique_ptr<OutputFile> encoded(std::unique_ptr<OutputFile> file, const std::string& encoding);

}  // namespace graft
