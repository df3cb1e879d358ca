// The generator json_tuple(text, names...): one row, with a column for each name.

#include "graft/plugins/json/json_tuple.h"

#include "graft/algebra/interfaces/generator.h"
#include "graft/plugins/json/path.h"

namespace graft::json {
namespace {

Signature resolve_json_tuple(const Arguments& arguments) {
  arguments.expect_count(2, Arguments::any_number);
  Schema columns;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments.type(i).is(TypeId::string)) arguments.reject_all("NON_STRING_TYPE");
    if (i > 0) columns.push_back({fmt::format("c{}", i - 1), TypeId::string});
  }
  return {.parameters = arguments.types(),
          .result = DataType::array(DataType::structure(columns)),
          .strict = false,
          .never_null = true,
          .can_fail = false};
}

// The last one that is not null.
const Item* member_named(const Item* object, std::string_view name) {
  if (!object || object->kind != Kind::object) return nullptr;
  const Item* found = nullptr;
  for (const Item& member : *object) {
    if (member.key == name && member.kind != Kind::null) found = &member;
  }
  return found;
}

Column tuples(DataType type, std::span<const Column> arguments, size_t rows) {
  std::vector<Column> texts;
  for (const Column& argument : arguments) texts.push_back(flatten(argument));
  DocumentParser parser({.non_numbers = false, .control_characters = true});
  Writer writer;
  ColumnBuilder out(type);
  for (size_t row = 0; row < rows; ++row) {
    const auto text = [&](size_t i) { return texts[i]->slots<StringRef>()[row].view(); };
    const Item* root = texts[0]->is_null(row) ? nullptr : parser.parse(text(0));
    for (size_t i = 1; i < texts.size(); ++i) {
      ColumnBuilder& field = out.child(0).child(i - 1);
      const Item* member = texts[i]->is_null(row) ? nullptr : member_named(root, text(i));
      writer.clear();
      if (member && extract(*member, {}, writer)) {
        field.append_string(writer.text());
      } else {
        field.append_null();
      }
    }
    out.child(0).close_row();
    out.close_row();
  }
  return out.finish();
}

}  // namespace

void define_json_tuple(Module& module) {
  define_generator(module, {"json_tuple"}, resolve_json_tuple, [](const Binding& binding) {
    return column_kernel([type = binding.result](std::span<const Column> arguments, size_t rows) {
      return tuples(type, arguments, rows);
    });
  });
}

}  // namespace graft::json
