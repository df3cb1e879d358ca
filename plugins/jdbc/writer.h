#pragma once

#include "graft/algebra/interfaces/source.h"

namespace graft::jdbc {

// As DataSource::write().
std::unique_ptr<Writer> table_writer(const WriteRequest& request, Context& context);

}  // namespace graft::jdbc
