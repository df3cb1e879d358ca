// Types and values in plan JSON. docs/plan-json.md describes the form.

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <optional>

#include "graft/algebra/data/text.h"
#include "graft/algebra/data/value.h"
#include "graft/trees/field.h"

namespace graft {
namespace {

// For writing the member's value. In this file, write_value() would take a string for a Value.
FieldWriter& member(FieldWriter& out, std::string_view key) {
  out.key(key);
  return out;
}

DataType decimal_named(std::string_view name) {
  if (!absl::ConsumePrefix(&name, "decimal(") || !absl::ConsumeSuffix(&name, ")")) return {};
  const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(name, ',');
  int precision = 0;
  int scale = 0;
  if (!absl::SimpleAtoi(parts.first, &precision) || !absl::SimpleAtoi(parts.second, &scale))
    return {};
  return DataType::decimal(precision, scale);
}

DataType scalar_named(std::string_view name) {
  if (const DataType decimal = decimal_named(name)) return decimal;
  for (int id = 0; id < static_cast<int>(TypeId::array); ++id) {
    if (const DataType type = static_cast<TypeId>(id); to_string(type) == name) return type;
  }
  using enum IntervalUnit;
  for (const IntervalUnit first : {year, month, day, hour, minute, second}) {
    for (const IntervalUnit last : {year, month, day, hour, minute, second}) {
      if (first > last || (first <= month) != (last <= month)) continue;
      if (const DataType type = DataType::interval(first, last); to_string(type) == name)
        return type;
    }
  }
  return {};
}

void write_content(FieldWriter& out, const Value& value) {
  const DataType type = value.type();
  if (value.is_null()) return out.null();
  if (type.is(TypeId::boolean)) return out.boolean(value.boolean());
  if (type.is_integral()) return out.integer(value.integer());
  if (type.is_floating()) return out.real(value.real());
  if (type.is(TypeId::decimal)) return out.text(format_decimal(value.wide(), type.scale()));
  if (type.storage() == Storage::string) return out.text(value.bytes());
  if (type.is_nested()) {
    out.begin_list();
    for (const Value& part : value.parts()) write_content(out, part);
    return out.end_list();
  }
  // Not every date and interval that can be stored can be spelled.
  const std::string text = cast_text(value, absl::UTCTimeZone());
  if (parse_value(text, type, absl::UTCTimeZone()) == value) return out.text(text);
  out.begin_record();
  member(out, "stored").integer(value.integer());
  out.end_record();
}

Value read_content(FieldReader& in, DataType type);

Value read_parts(FieldReader& in, DataType type) {
  const bool is_record = type.storage() == Storage::record;
  std::vector<Value> parts;
  in.each_element([&](FieldReader& part) {
    if (is_record && parts.size() == type.fields().size())
      in.fail("the struct has too many fields");
    parts.push_back(
        read_content(part, is_record ? type.fields()[parts.size()].type : type.element()));
    if (type.is(TypeId::map) && (parts.back().is_null() || parts.back().parts()[0].is_null())) {
      part.fail("a map's key is NULL");
    }
  });
  if (is_record && parts.size() < type.fields().size()) in.fail("the struct has too few fields");
  return Value::of_parts(type, std::move(parts));
}

Value stored_integer(const FieldReader& in, DataType type, int64_t stored) {
  const int unused_bits = 64 - 8 * static_cast<int>(slot_size(type.storage()));
  if (stored << unused_bits >> unused_bits != stored) in.fail("the number is out of range");
  return Value::of_integer(type, stored);
}

Value read_content(FieldReader& in, DataType type) {
  if (in.is_null()) return Value::null(type);
  if (type.is(TypeId::null)) in.fail("a value of type void is not null");
  if (type.is(TypeId::boolean)) return Value::of_integer(type, in.boolean());
  if (type.is_integral()) return stored_integer(in, type, in.integer());
  if (type.is(TypeId::float32)) return Value::of_real(type, static_cast<float>(in.real()));
  if (type.is(TypeId::float64)) return Value::of_real(type, in.real());
  if (type.storage() == Storage::string) return Value::of_bytes(type, in.text());
  if (type.is_nested()) return read_parts(in, type);
  if (!type.is(TypeId::decimal) && in.has("stored")) {
    return stored_integer(in, type, in.get<int64_t>("stored"));
  }
  const std::optional<Value> value = parse_value(in.text(), type, absl::UTCTimeZone());
  if (!value) in.fail("the text is not a value of type " + to_string(type));
  return *value;
}

}  // namespace

void write_field(FieldWriter& out, DataType type) {
  if (!type) return out.null();
  if (!type.is_nested() && type.user_name().empty()) return out.text(to_string(type));
  out.begin_record();
  if (!type.user_name().empty()) {
    member(out, "named").text(type.user_name());
    write_field(member(out, "storage"), type.without_name());
  } else if (type.is(TypeId::array)) {
    write_field(member(out, "array"), type.element());
  } else if (type.is(TypeId::map)) {
    write_field(member(out, "key"), type.key());
    write_field(member(out, "value"), type.value());
  } else {
    write_value(member(out, "struct"), Schema(type.fields().begin(), type.fields().end()));
  }
  out.end_record();
}

void read_field(FieldReader& in, DataType& type) {
  if (in.has("named")) {
    type = DataType::named(in.get<std::string>("named"), in.get<DataType>("storage"));
  } else if (in.has("array")) {
    type = DataType::array(in.get<DataType>("array"));
  } else if (in.has("key")) {
    type = DataType::map(in.get<DataType>("key"), in.get<DataType>("value"));
  } else if (in.has("struct")) {
    type = DataType::structure(in.get<Schema>("struct"));
  } else {
    type = scalar_named(in.text());
    if (!type) in.fail("there is no type " + in.text());
  }
}

void write_field(FieldWriter& out, const Field& field) {
  out.begin_record();
  member(out, "name").text(field.name);
  write_field(member(out, "type"), field.type);
  member(out, "nullable").boolean(field.nullable);
  out.end_record();
}

void read_field(FieldReader& in, Field& field) {
  field = {in.get<std::string>("name"), in.get<DataType>("type"), in.get<bool>("nullable")};
}

void write_field(FieldWriter& out, const Value& value) {
  out.begin_record();
  write_field(member(out, "type"), value.type());
  write_content(member(out, "value"), value);
  out.end_record();
}

void read_field(FieldReader& in, Value& value) {
  const auto type = in.get<DataType>("type");
  in.member("value", [&](FieldReader& content) { value = read_content(content, type); });
}

}  // namespace graft
