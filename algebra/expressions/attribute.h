#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string>
#include <vector>

#include "graft/algebra/expressions/expr.h"
#include "graft/trees/context.h"

namespace graft {

// Tells a column from every other in the statement. From Context::fresh_id().
using ColumnId = uint32_t;

// A column of a child plan or, in a subquery, of an enclosing one. The id alone says which: above
// an outer join, the same column is nullable.
GRAFT_NODE(Attribute, Expr, (ColumnId, id), (std::string, name), (DataType, type),
           (bool, nullable));
GRAFT_BEHAVIOUR(Attribute);
GRAFT_SHOW(Attribute);
using AttributeRef = Ref<AttributeKind>;
using Attributes = std::vector<AttributeRef>;

// Defines a new column. Attributes and Aliases are the "named" expressions.
GRAFT_NODE(Alias, Expr, (Expr, child), (std::string, name), (ColumnId, id));
GRAFT_BEHAVIOUR(Alias);
GRAFT_SHOW(Alias);

// A column by position: of a batch at run time, or of a relation's schema in a pushed filter.
GRAFT_NODE(InputColumn, Expr, (uint32_t, index), (DataType, type));
GRAFT_BEHAVIOUR(InputColumn);
GRAFT_SHOW(InputColumn);

class ColumnSet {
 public:
  ColumnSet() = default;
  explicit ColumnSet(const Attributes& attributes);

  void insert(ColumnId id);
  bool contains(ColumnId id) const;
  bool empty() const { return words_.empty(); }
  size_t size() const;
  std::vector<ColumnId> ids() const;
  bool includes(const ColumnSet& other) const;
  bool intersects(const ColumnSet& other) const;

  ColumnSet& operator|=(const ColumnSet& other);
  ColumnSet operator|(const ColumnSet& other) const;
  ColumnSet operator&(const ColumnSet& other) const;
  ColumnSet operator-(const ColumnSet& other) const;
  bool operator==(const ColumnSet&) const = default;

 private:
  // The ids from 64 * index on. A set's size follows its members, however high the ids have grown.
  struct Word {
    uint32_t index;
    uint64_t bits;
    bool operator==(const Word&) const = default;
  };
  absl::InlinedVector<Word, 3> words_;  // by index, and none without bits
};

// The column that a named expression gives.
AttributeRef to_attribute(const Expr& named);
Attributes to_attributes(const Exprs& named);
inline Exprs to_exprs(const Attributes& attributes) {
  return {attributes.begin(), attributes.end()};
}
// An Alias's child; anything else as it is.
Expr without_alias(const Expr& expr);

AttributeRef new_attribute(const Field& field, Context& context);
Expr new_alias(Expr child, std::string name, Context& context);
AttributeRef as_nullable(const AttributeRef& attribute);
Schema to_schema(const Attributes& attributes);

}  // namespace graft
