#pragma once

#include <string_view>

#include "graft/plugins/avro/binary.h"

namespace graft::avro {

// How a file's blocks are compressed. Each function gives its input, or what it put in `scratch`,
// which starts empty.
struct Codec {
  std::string_view name;    // in a file's header
  std::string_view option;  // in Spark's `compression`
  std::string_view (*compress)(std::string_view block, Output& scratch);
  std::string_view (*decompress)(std::string_view block, Output& scratch);
};

// Throws for more than 2 GB, as Avro's Java library does.
void check_block_size(uint64_t bytes);

const Codec& codec_in_header(std::string_view name);
const Codec& codec_for_option(std::string_view option);

}  // namespace graft::avro
