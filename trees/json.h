#pragma once

#include <string>

#include "graft/trees/tree.h"

namespace graft {

// The tree as a flat table of nodes, children first, so that neither writing nor reading recurses:
//   {"version": 1, "root": 1, "nodes": [
//     {"id": 0, "kind": "calc::Literal", "tree": "Expr", "fields": {"value": 1}},
//     {"id": 1, "kind": "calc::Negate", "tree": "Expr", "fields": {"child": {"node": 0}}}]}
// Equal subtrees are written once.
std::string to_json(const Tree& tree);

}  // namespace graft
