#pragma once

// Inline access to children, for the traversals in this folder.

#include <absl/container/inlined_vector.h>

#include <span>

#include "graft/trees/field.h"
#include "graft/trees/tree.h"

namespace graft::detail {

// What a traversal keeps in place of the call stack. Small trees allocate nothing.
template <class T>
using WorkStack = absl::InlinedVector<T, 32>;

// The handles in one of a kind's tree_fields, absent ones included.
inline std::span<const Tree> children_in(const Tree& tree, const FieldInfo& field) {
  const void* value = tree.field(field);
  if (field.type->shape == FieldType::Shape::tree) return {static_cast<const Tree*>(value), 1};
  return field.type->trees(value);
}

// Last child first, so that a stack hands them back in order.
void for_each_child_reversed(const Tree& tree, auto visit) {
  const auto& fields = tree.kind().tree_fields;
  for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
    const auto children = children_in(tree, *field);
    for (auto child = children.rbegin(); child != children.rend(); ++child) {
      if (*child) visit(*child);
    }
  }
}

inline bool in_scope(Scope scope, size_t root_type, const Tree& parent, const Tree& child) {
  return scope == Scope::enter_nested || child.kind().tree_id != root_type ||
         parent.kind().tree_id == root_type;
}

}  // namespace graft::detail
