#include "graft/plugins/json/conversion.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/text.h"
#include "graft/plugins/json/writer.h"

namespace graft::json {
namespace {

using enum TypeId;

std::optional<Value> stored(DataType type, std::optional<int64_t> value) {
  return value ? std::optional(Value::of_integer(type, *value)) : std::nullopt;
}

std::optional<Value> plainly(std::string_view text, DataType type) {
  return parse_value(text, type, absl::UTCTimeZone());
}

std::optional<Value> from_number(const Item& item, DataType type) {
  if (type.is_floating() || type.is(decimal)) return plainly(item.text, type);
  if (item.kind != Kind::integer) return std::nullopt;
  const auto number = parse_integer(item.text);
  int64_t micros = 0;
  if (type.is(timestamp) && number && !__builtin_mul_overflow(*number, 1'000'000, &micros)) {
    return stored(type, micros);
  }
  // As in Spark, a TINYINT may also be written without its sign.
  if (type.is(tinyint) && number > INT8_MAX && number <= UINT8_MAX) {
    return stored(type, *number - 256);
  }
  return type.is_integral() ? plainly(item.text, type) : std::nullopt;
}

// The commonest values, without a Value in between.
template <class T>
bool append_integer(const Item& item, ColumnBuilder& out) {
  T value = 0;
  if (std::from_chars(item.text.begin(), item.text.end(), value).ec != std::errc()) return false;
  out.append_slot(&value);
  return true;
}

}  // namespace

Converter::Target::Target(DataType type) : type(type) {
  if (type.is(array)) parts.emplace_back(type.element());
  if (type.is(map)) parts.emplace_back(type.value());
  for (const Field& field : type.fields()) {
    fields[field.name] = parts.size();
    parts.emplace_back(field.type);
  }
}

Converter::Converter(DataType type, const Options& options, absl::TimeZone zone)
    : root_(type),
      leniency_(Leniency::parse(options)),
      temporal_(options, zone),
      bad_records_(options, type) {}

void Converter::append(const Item* root, std::string_view text, ColumnBuilder& out) const {
  const bool is_object = root && root->kind == Kind::object;
  Fit fit = Fit::not_at_all;
  if (root_.type.is(structure)) {
    const auto text_field = bad_records_.text_field();
    fit = append_fields(is_object ? root : nullptr, root_, out, text_field);
    if (text_field && fit == Fit::whole) out.child(*text_field).append_null();
    if (text_field && fit != Fit::whole) out.child(*text_field).append_string(text);
    out.close_row();
  } else if (is_object && root_.type.is(array) && root_.type.element().is(structure)) {
    fit = convert(root, root_.parts[0], out.child(0));
    out.close_row();
  } else if (root && root->kind != Kind::null) {
    fit = convert(root, root_, out);
  } else {
    out.append_null();
  }
  if (fit != Fit::whole) bad_records_.report(text);
}

Converter::Fit Converter::convert(const Item* item, const Target& target,
                                  ColumnBuilder& out) const {
  if (!item || item->kind == Kind::null) {
    out.append_null();
    return Fit::whole;
  }
  const DataType type = target.type;
  if (!type.is_nested()) {
    if (append_scalar(*item, out)) return Fit::whole;
  } else if (item->kind == (type.is(array) ? Kind::array : Kind::object)) {
    if (!type.is(structure)) return append_list(*item, target, out);
    const Fit fit = append_fields(item, target, out);
    out.close_row();
    return fit;
  }
  out.append_null();
  return Fit::not_at_all;
}

Converter::Fit Converter::append_fields(const Item* object, const Target& target,
                                        ColumnBuilder& out, std::optional<size_t> skipped) const {
  absl::InlinedVector<const Item*, 16> members(target.parts.size());
  if (object) {
    for (const Item& member : *object) {
      const auto found = target.fields.find(member.key);
      if (found != target.fields.end()) members[found->second] = &member;
    }
  }
  Fit fit = object ? Fit::whole : Fit::not_at_all;
  for (size_t i = 0; i < members.size(); ++i) {
    if (i != skipped && convert(members[i], target.parts[i], out.child(i)) != Fit::whole) {
      fit = Fit::partly;
    }
  }
  return fit;
}

Converter::Fit Converter::append_list(const Item& list, const Target& target,
                                      ColumnBuilder& out) const {
  ColumnBuilder& elements = out.child(0);
  const bool is_map = target.type.is(map);
  Fit fit = Fit::whole;
  for (const Item& part : list) {
    fit = std::max(fit, convert(&part, target.parts[0], is_map ? elements.child(1) : elements));
    if (!is_map) continue;
    elements.child(0).append_string(part.key);
    elements.close_row();
  }
  if (fit == Fit::not_at_all) {
    out.append_null();
  } else {
    out.close_row();
  }
  return fit;
}

bool Converter::append_scalar(const Item& item, ColumnBuilder& out) const {
  if (item.kind == Kind::integer && out.type().is(bigint))
    return append_integer<int64_t>(item, out);
  if (item.kind == Kind::integer && out.type().is(integer))
    return append_integer<int32_t>(item, out);
  if (!out.type().is(string)) {
    const auto value = scalar(item, out.type());
    if (value) out.append(*value);
    return value.has_value();
  }
  Writer written;
  if (item.kind != Kind::string) written.copy(item);
  out.append_string(item.kind == Kind::string ? item.text : written.text());
  return true;
}

std::optional<Value> Converter::scalar(const Item& item, DataType type) const {
  if (item.kind == Kind::integer || item.kind == Kind::real) return from_number(item, type);
  if (item.kind == Kind::boolean && type.is(boolean)) return Value(item.text == "true");
  if (item.kind != Kind::string) return std::nullopt;
  if (type.is_datetime() || type.is_interval())
    return stored(type, temporal_.parse(item.text, type));
  if (type.is(decimal)) return plainly(absl::StrReplaceAll(item.text, {{",", ""}}), type);
  if (type.is_floating() && leniency_.non_numbers && is_non_number(item.text)) {
    return plainly(item.text, type);
  }
  if (is_calendar_interval(type)) return plainly(item.text, type);
  std::string bytes;
  if (!type.is(binary) || !absl::Base64Unescape(item.text, &bytes)) return std::nullopt;
  return Value::of_bytes(type, std::move(bytes));
}

}  // namespace graft::json
