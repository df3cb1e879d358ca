#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "graft/algebra/user_types/behaviour.h"
#include "graft/algebra/user_types/unions.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/rules/registry.h"

namespace graft::parser {
namespace {

int type_parameter(Tokens& in) {
  int value = 0;
  if (!in.at(TokenKind::number) || !absl::SimpleAtoi(in.peek().text, &value)) {
    in.fail("a whole number");
  }
  in.take();
  return value;
}

DataType decimal_type(Tokens& in, size_t start) {
  if (!in.accept("(")) return DataType::decimal(10, 0);
  const int precision = type_parameter(in);
  const int scale = in.accept(",") ? type_parameter(in) : 0;
  in.expect(")");
  try {
    return DataType::decimal(precision, scale);
  } catch (Error& error) {
    error.locate(in.since(start));
    throw;
  }
}

DataType array_type(Tokens& in) {
  in.expect("<");
  const DataType element = data_type(in);
  in.expect(">");
  return DataType::array(element);
}

DataType map_type(Tokens& in) {
  in.expect("<");
  const DataType key = data_type(in);
  in.expect(",");
  const DataType value = data_type(in);
  in.expect(">");
  return DataType::map(key, value);
}

DataType struct_type(Tokens& in) {
  if (in.accept("<>") || in.accept("<", ">")) return DataType::structure({});
  in.expect("<");
  Schema fields = in.list(column_definition);
  in.expect(">");
  for (Field& field : fields) field.nullable = true;
  return DataType::structure(std::move(fields));
}

Field union_member(Tokens& in) {
  Field member;
  if (in.at(":", 1)) {
    member.name = in.name();
    in.take();
  }
  member.type = data_type(in);
  return member;
}

DataType any_type(Tokens& in) {
  const size_t start = in.position();
  if (in.accept("BOOLEAN")) return TypeId::boolean;
  if (in.accept_any({"TINYINT", "BYTE"})) return TypeId::tinyint;
  if (in.accept_any({"SMALLINT", "SHORT"})) return TypeId::smallint;
  if (in.accept_any({"INT", "INTEGER"})) return TypeId::integer;
  if (in.accept_any({"BIGINT", "LONG"})) return TypeId::bigint;
  if (in.accept_any({"FLOAT", "REAL"})) return TypeId::float32;
  if (in.accept("DOUBLE")) return TypeId::float64;
  if (in.accept_any({"DECIMAL", "DEC", "NUMERIC"})) return decimal_type(in, start);
  if (in.at("STRING") && in.at("COLLATE", 1)) in.unsupported("collations");
  if (in.accept("STRING")) return TypeId::string;
  if (in.accept_any({"VARCHAR", "CHAR", "CHARACTER"})) {
    in.parenthesized(type_parameter);
    return TypeId::string;
  }
  if (in.accept("BINARY")) return TypeId::binary;
  if (in.accept("DATE")) return TypeId::date;
  if (in.accept("TIMESTAMP_NTZ") || in.accept("TIMESTAMP", "WITHOUT", "TIME", "ZONE")) {
    return TypeId::timestamp_ntz;
  }
  if (in.accept_any({"TIMESTAMP", "TIMESTAMP_LTZ"})) return TypeId::timestamp;
  if (in.accept("INTERVAL")) return interval_type(in);
  if (in.accept("VOID")) return TypeId::null;
  if (in.accept("ARRAY")) return array_type(in);
  if (in.accept("MAP")) return map_type(in);
  if (in.accept("STRUCT")) return struct_type(in);
  if (in.accept("UNION", "<")) {
    Schema members = in.list(union_member);
    in.expect(">");
    return union_type(std::move(members));
  }
  if (in.at_any({"TIME", "VARIANT", "GEOMETRY", "GEOGRAPHY"})) {
    in.unsupported(fmt::format("the {} type", absl::AsciiStrToUpper(in.peek().text)));
  }
  if (!in.at_name()) in.fail("a type");
  const std::string name = in.name();
  if (in.context()) {
    if (const auto own = in.context()->get<const Registry>().find<NamedType>(name))
      return own->type();
  }
  throw Error("UNSUPPORTED_DATATYPE", fmt::format("There is no type named `{}`.", name),
              in.since(start));
}

}  // namespace

DataType data_type(Tokens& in) { return in.nested(any_type); }

Field column_definition(Tokens& in) {
  Field field{.name = in.name()};
  in.accept(":");
  field.type = data_type(in);
  field.nullable = !in.accept("NOT", "NULL");
  if (in.accept("COMMENT")) in.string();
  return field;
}

}  // namespace graft::parser
