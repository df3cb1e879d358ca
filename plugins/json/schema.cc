#include "graft/plugins/json/schema.h"

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/json/document.h"

namespace graft::json {
namespace {

const Item& member(const Item& object, std::string_view key) {
  for (const Item& part : object) {
    if (part.key == key) return part;
  }
  throw Error("INVALID_SCHEMA.PARSE_ERROR", fmt::format("A part of the schema lacks `{}`.", key));
}

DataType described_type(const Item& item, Context& context) {
  if (item.kind == Kind::string) return parse_schema(item.text, context);
  const auto part = [&](const Item& of, std::string_view key) {
    return described_type(member(of, key), context);
  };
  const std::string_view kind = member(item, "type").text;
  if (kind == "array") return DataType::array(part(item, "elementType"));
  if (kind == "map") return DataType::map(part(item, "keyType"), part(item, "valueType"));
  Schema fields;
  for (const Item& field : member(item, "fields")) {
    fields.push_back({std::string(member(field, "name").text), part(field, "type")});
  }
  return DataType::structure(std::move(fields));
}

}  // namespace

DataType parse_any_schema(std::string_view text, Context& context) {
  DocumentParser parser({});
  const Item* root = parser.parse(text);
  return root && root->kind == Kind::object ? described_type(*root, context)
                                            : parse_schema(text, context);
}

}  // namespace graft::json
