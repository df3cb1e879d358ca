// What a resolved plan may still have wrong.

#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {

// CheckGroupingKeys: maps have no equality, so only a plain GROUP BY, which sorts them, takes them.
GRAFT_RULE(CheckGroupingKeys, .scope = Scope::enter_nested, .mandatory = true) {
  GRAFT_CASE((key), Aggregate(has(key), _, _), when(!type_of(key).is_orderable())) {
    const Expr value = without_alias(key);
    if (const auto* use = value.as(Call); use && use->function.name == "sort_maps") return {};
    throw Error("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE",
                fmt::format("Rows cannot be grouped by {}, whose type is {}.",
                            quoted(without_alias(key)), to_sql(type_of(key))),
                key.origin());
  };
}

// CheckRandomValues: a Draw is left where no column could be added for it.
//   FROM a JOIN b ON rand() BETWEEN a.x AND b.y
GRAFT_RULE(CheckRandomValues, .scope = Scope::enter_nested, .mandatory = true) {
  GRAFT_CASE((value), Draw(value, _)) {
    throw Error("INVALID_NON_DETERMINISTIC_EXPRESSIONS",
                fmt::format("{} differs each time, and cannot be used here.", quoted(value)));
  };
}

}  // namespace graft::analyzer
