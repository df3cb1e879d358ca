#include "graft/algebra/expressions/attribute.h"

#include <utility>

#include "graft/trees/error.h"

namespace graft {

GRAFT_BEHAVIOUR(Attribute) {
  facts.type = node->type;
  facts.nullable = node->nullable;
  facts.foldable = false;
}

GRAFT_BEHAVIOUR(Alias) {
  facts.type = type_of(node->child);
  facts.foldable = false;
}

GRAFT_BEHAVIOUR(InputColumn) {
  facts.type = node->type;
  facts.nullable = true;
  facts.foldable = false;
}

AttributeRef to_attribute(const Expr& named) {
  if (named.is(Attribute)) return AttributeRef(named);
  const auto* alias = named.as(Alias);
  if (!alias) throw internal_error("The expression " + to_string(named) + " has no name.");
  return AttributeRef(Attribute(alias->id, alias->name, type_of(named), nullable(named)));
}

Attributes to_attributes(const Exprs& named) {
  Attributes attributes;
  attributes.reserve(named.size());
  for (const Expr& expr : named) attributes.push_back(to_attribute(expr));
  return attributes;
}

Expr without_alias(const Expr& expr) {
  const auto* alias = expr.as(Alias);
  return alias ? alias->child : expr;
}

AttributeRef new_attribute(const Field& field, Context& context) {
  return AttributeRef(Attribute(context.fresh_id(), field.name, field.type, field.nullable));
}

Expr new_alias(Expr child, std::string name, Context& context) {
  return Alias(std::move(child), std::move(name), context.fresh_id());
}

AttributeRef as_nullable(const AttributeRef& attribute) {
  return attribute->nullable ? attribute : AttributeRef(attribute.with(Attribute.nullable = true));
}

Schema to_schema(const Attributes& attributes) {
  Schema schema;
  schema.reserve(attributes.size());
  for (const auto& column : attributes) {
    schema.push_back({column->name, column->type, column->nullable});
  }
  return schema;
}

}  // namespace graft
