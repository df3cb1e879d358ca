#include "graft/plugins/json/inference.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/data/text.h"

namespace graft::json {
namespace {

using enum TypeId;

DataType merged(DataType a, DataType b);

// Sorted, with one field for each name.
DataType struct_of(Schema fields) {
  std::ranges::stable_sort(fields, {}, &Field::name);
  Schema distinct;
  for (Field& field : fields) {
    if (distinct.empty() || distinct.back().name != field.name) {
      distinct.push_back(std::move(field));
    } else {
      distinct.back().type = merged(distinct.back().type, field.type);
    }
  }
  return DataType::structure(std::move(distinct));
}

// Any JSON value can be read as a string.
DataType merged(DataType a, DataType b) {
  if (a == b || b.is(null)) return a;
  if (a.is(null)) return b;
  if (a.is(array) && b.is(array)) return DataType::array(merged(a.element(), b.element()));
  if (a.is(structure) && b.is(structure)) {
    Schema fields(a.fields().begin(), a.fields().end());
    fields.insert(fields.end(), b.fields().begin(), b.fields().end());
    return struct_of(std::move(fields));
  }
  if (!a.is_numeric() || !b.is_numeric()) return string;
  const DataType common = common_type(a, b);
  const auto loses_scale = [&](DataType type) { return type.scale() > common.scale(); };
  return loses_scale(a) || loses_scale(b) ? float64 : common;
}

// The decimal that holds a number's digits, else DOUBLE. False if the text is no number.
DataType decimal_for(std::string_view text) {
  if (!parse_double(text) || is_non_number(text)) return {};
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  const std::string_view digits = text.substr(0, mark);
  const size_t point = digits.find('.');
  int64_t scale = point == std::string_view::npos ? 0 : static_cast<int64_t>(mark - point - 1);
  if (mark < text.size())
    scale -= parse_integer(text.substr(mark + 1)).value_or(INT32_MAX) % INT32_MAX;
  const size_t first = std::min(digits.find_first_of("123456789"), mark);
  int64_t precision = std::ranges::count_if(digits.substr(first), absl::ascii_isdigit);
  precision = std::max({precision - std::min<int64_t>(scale, 0), scale, int64_t{1}});
  if (precision > DataType::max_precision) return float64;
  return DataType::decimal(static_cast<int>(precision),
                           static_cast<int>(std::max<int64_t>(scale, 0)));
}

}  // namespace

TypeGuess::TypeGuess(const Options& options, absl::TimeZone zone)
    : temporal_(options, zone),
      primitives_as_string_(OptionReader{options}.flag("primitivesasstring")),
      prefers_decimal_(OptionReader{options}.flag("prefersdecimal")),
      infer_timestamp_(OptionReader{options}.flag("infertimestamp")),
      drop_empty_fields_(OptionReader{options}.flag("dropfieldifallnull")) {}

void TypeGuess::see(const Item& value) { seen_ = merged(seen_, type_of(value)); }

DataType TypeGuess::best() const {
  if (const DataType type = settled(seen_)) return type;
  if (seen_.is(array))
    return DataType::array(seen_.element().is(structure) ? DataType::structure({}) : string);
  return seen_.is(structure) ? DataType::structure({}) : string;
}

DataType TypeGuess::type_of(const Item& item) const {
  if (item.kind == Kind::null) return null;
  if (item.kind == Kind::string) return type_of_text(item.text);
  if (item.kind == Kind::array) {
    DataType element = null;
    for (const Item& part : item) element = merged(element, type_of(part));
    return DataType::array(element);
  }
  if (item.kind == Kind::object) {
    Schema fields;
    for (const Item& member : item) fields.push_back({std::string(member.key), type_of(member)});
    return struct_of(std::move(fields));
  }
  if (primitives_as_string_) return string;
  if (item.kind == Kind::boolean) return boolean;
  if (item.kind == Kind::integer) return parse_integer(item.text) ? bigint : decimal_for(item.text);
  return prefers_decimal_ && !is_non_number(item.text) ? decimal_for(item.text) : float64;
}

DataType TypeGuess::type_of_text(std::string_view text) const {
  if (text.empty()) return null;
  if (prefers_decimal_ && decimal_for(text).is(decimal)) return decimal_for(text);
  return infer_timestamp_ && temporal_.parse(text, timestamp) ? timestamp : string;
}

// False for what holds no data, and is left out.
DataType TypeGuess::settled(DataType type) const {
  if (type.is(null)) return drop_empty_fields_ ? DataType() : string;
  if (type.is(array)) {
    const DataType element = settled(type.element());
    return element ? DataType::array(element) : element;
  }
  if (!type.is(structure)) return type;
  Schema fields;
  for (const Field& field : type.fields()) {
    const DataType kept = settled(field.type);
    if (kept && !field.name.empty()) fields.push_back({field.name, kept});
  }
  return fields.empty() ? DataType() : DataType::structure(std::move(fields));
}

}  // namespace graft::json
