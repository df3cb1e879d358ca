#pragma once

#include <string>
#include <string_view>

#include "graft/trees/context.h"
#include "graft/trees/tree.h"

namespace graft {

inline constexpr int json_version = 1;

// The tree as a flat table of nodes, children first, so that neither writing nor reading recurses:
//   {"version": 1, "root": 1, "nodes": [
//     {"id": 0, "kind": "calc::Literal", "tree": "Expr", "fields": {"value": 1}},
//     {"id": 1, "kind": "calc::Negate", "tree": "Expr", "fields": {"child": {"node": 0}}}]}
// A shared node is written once, and so are equal ones, unless `may_merge` says no. A `phase` says
// how far the tree has come.
std::string to_json(const Tree& tree, std::string_view phase = {},
                    bool (*may_merge)(const Tree&) = nullptr);

struct LoadedTree {
  Tree tree;
  std::string phase;
};

// Checks that each kind is known, that each field has its type, and that only a Maybe child is
// absent. Throws INVALID_PLAN, naming the node and the field. `context` is for read_field().
LoadedTree from_json(std::string_view json, Context& context);

}  // namespace graft
