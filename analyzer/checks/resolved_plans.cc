// What a resolved plan may still have wrong.

#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {

// CheckRandomValues: a Draw is left where no column could be added for it.
//   FROM a JOIN b ON rand() BETWEEN a.x AND b.y
GRAFT_RULE(CheckRandomValues, .scope = Scope::enter_nested, .mandatory = true) {
  GRAFT_CASE((value), Draw(value, _)) {
    throw Error("INVALID_NON_DETERMINISTIC_EXPRESSIONS",
                fmt::format("{} differs each time, and cannot be used here.", quoted(value)));
  };
}

}  // namespace graft::analyzer
