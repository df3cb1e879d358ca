#include "graft/planner/logical/rules.h"

namespace graft::optimizer {

// SimplifyLike: a pattern with wildcards only at its ends needs no matcher.
//   s LIKE 'ab%'   =>   startswith(s, 'ab')          s LIKE 'ab'   =>   s = 'ab'
// 'ab%ba' is not a prefix and a suffix, which 'aba' has both of.
GRAFT_RULE(SimplifyLike) {
  GRAFT_CASE((text, pattern, escape), Like(text, Literal(pattern), Literal(escape)),
             when(!pattern.is_null() && !escape.is_null())) {
    std::string_view part = pattern.bytes();
    if (part.find(escape.bytes()) != part.npos) return {};
    const bool any_end = part.ends_with('%');
    while (part.ends_with('%')) part.remove_suffix(1);
    const bool any_start = part.starts_with('%');
    while (part.starts_with('%')) part.remove_prefix(1);
    if (part.find_first_of("%_") != part.npos) return {};

    const Expr literal = Literal(Value::of_bytes(type_of(text), std::string(part)));
    if (any_start) return any_end ? Contains(text, literal) : EndsWith(text, literal);
    return any_end ? StartsWith(text, literal) : EqualTo(text, literal);
  };
}

}  // namespace graft::optimizer
