#include "graft/algebra/interfaces/source.h"

#include "graft/trees/error.h"

namespace graft {

std::unique_ptr<Writer> DataSource::write(const WriteRequest& /*request*/,
                                          Context& /*context*/) const {
  throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION", "This data source only reads.");
}

}  // namespace graft
