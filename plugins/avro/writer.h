#pragma once

#include "graft/files/file_format.h"

namespace graft::avro {

FileEncoding make_encoding(const Options& options, const Schema& schema, Context& context);

}  // namespace graft::avro
