#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "graft/plugins/avro/schema.h"

namespace graft::avro {

// A field's default as a file would hold it. Absent if it is not of the type, which is common, and
// does no harm until the default is needed.
std::optional<std::string> encode_default(const nlohmann::json& value, const Type& type);

}  // namespace graft::avro
