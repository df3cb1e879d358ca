#pragma once

#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/physical.h"

namespace graft {

// What a scan asks of its relation.
inline ScanRequest request_for(const ScanExecNode& scan, Context& context) {
  ScanRequest request{scan.ordinals, scan.filters, context};
  if (scan.relation->prunes_fields()) {
    for (const AttributeRef& column : scan.output) request.types.push_back(column->type);
  }
  return request;
}

}  // namespace graft
