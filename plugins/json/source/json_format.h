#pragma once

#include <memory>

#include "graft/algebra/interfaces/source.h"

namespace graft::json {

std::shared_ptr<DataSource> json_format();

}  // namespace graft::json
