// Arrow's format strings as layouts and SQL types.

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/session/arrow/arrow_field.h"
#include "graft/session/arrow/metadata.h"

namespace graft::c_data {
namespace {

constexpr int max_depth = 1000;

struct Format {
  std::string_view text;
  Layout layout;
  TypeId type;
  int32_t width = 0;
};

// Those with no parameters.
constexpr auto simple_formats = std::to_array<Format>({
    {"n", Layout::null, TypeId::null},
    {"b", Layout::bits, TypeId::boolean},
    {"c", Layout::slots, TypeId::tinyint, 1},
    {"s", Layout::slots, TypeId::smallint, 2},
    {"i", Layout::slots, TypeId::integer, 4},
    {"l", Layout::slots, TypeId::bigint, 8},
    {"C", Layout::unsigned_integers, TypeId::smallint, 1},
    {"S", Layout::unsigned_integers, TypeId::integer, 2},
    {"I", Layout::unsigned_integers, TypeId::bigint, 4},
    {"e", Layout::half_floats, TypeId::float32, 2},
    {"f", Layout::slots, TypeId::float32, 4},
    {"g", Layout::slots, TypeId::float64, 8},
    {"u", Layout::strings, TypeId::string, 4},
    {"U", Layout::strings, TypeId::string, 8},
    {"vu", Layout::string_views, TypeId::string, 16},
    {"z", Layout::strings, TypeId::binary, 4},
    {"Z", Layout::strings, TypeId::binary, 8},
    {"vz", Layout::string_views, TypeId::binary, 16},
    {"tdD", Layout::slots, TypeId::date, 4},
    {"tiM", Layout::slots, TypeId::year_month_interval, 4},
});

std::optional<int32_t> parse_count(std::string_view text) {
  int32_t count = 0;
  return absl::SimpleAtoi(text, &count) && count >= 0 ? std::optional(count) : std::nullopt;
}

std::optional<ArrowField> microseconds(TypeId type, std::string_view unit) {
  if (unit == "s") return {{Layout::ticks, type, 8, 1'000'000}};
  if (unit == "m") return {{Layout::ticks, type, 8, 1000}};
  if (unit == "u") return {{Layout::slots, type, 8}};
  if (unit == "n") return {{Layout::nanoseconds, type, 8}};
  return std::nullopt;
}

// `precision,scale`, then perhaps `,bits`. Arrow's scale may be negative, or above the precision.
std::optional<ArrowField> decimal(std::string_view parameters) {
  const std::vector<std::string_view> parts = absl::StrSplit(parameters, ',');
  int32_t scale = 0;
  if (parts.size() < 2 || parts.size() > 3 || !absl::SimpleAtoi(parts[1], &scale)) return {};
  const int32_t precision = parse_count(parts[0]).value_or(0);
  const int32_t bits = parts.size() == 3 ? parse_count(parts[2]).value_or(0) : 128;
  const int64_t digits = std::max<int64_t>(int64_t{precision} - std::min(scale, 0), scale);
  if (precision == 0 || digits > DataType::max_precision) return {};
  if (bits != 32 && bits != 64 && bits != 128 && bits != 256) return {};
  const DataType type = DataType::decimal(static_cast<int>(digits), std::max(scale, 0));
  ArrowField field{Layout::decimals, type, bits / 8};
  for (int32_t zeros = scale; zeros < 0; ++zeros) field.factor *= 10;
  for (int32_t digit = 0; digit < precision; ++digit) field.largest = field.largest * 10 + 9;
  return field;
}

std::optional<ArrowField> scalar(std::string_view format) {
  const auto simple = std::ranges::find(simple_formats, format, &Format::text);
  if (simple != simple_formats.end()) return {{simple->layout, simple->type, simple->width}};
  if (format == "L") return {{Layout::unsigned_integers, DataType::decimal(20, 0), 8}};
  if (format == "tdm") return {{Layout::ticks, TypeId::date, 8}};
  if (format == "tiD") return {{Layout::days_and_millis, CalendarInterval::type(), 8}};
  if (format == "tin") return {{Layout::months_days_and_nanos, CalendarInterval::type(), 16}};
  if (absl::ConsumePrefix(&format, "d:")) return decimal(format);
  if (absl::ConsumePrefix(&format, "tD")) return microseconds(TypeId::day_time_interval, format);
  if (format.starts_with("ts") && format.find(':') == 3) {
    const bool has_zone = format.size() > 4;
    return microseconds(has_zone ? TypeId::timestamp : TypeId::timestamp_ntz, format.substr(2, 1));
  }
  const auto width = absl::ConsumePrefix(&format, "w:") ? parse_count(format) : std::nullopt;
  if (width) return {{Layout::fixed_strings, TypeId::binary, *width}};
  return std::nullopt;
}

bool is_integer(const ArrowField& field) {
  return field.layout == Layout::unsigned_integers ||
         (field.layout == Layout::slots && field.type.is_integral());
}

DataType struct_of(const std::vector<ArrowField>& parts) {
  Schema fields;
  for (const ArrowField& part : parts) fields.push_back({part.name, part.type});
  return DataType::structure(std::move(fields));
}

std::optional<ArrowField> nested(std::string_view format, const std::vector<ArrowField>& parts) {
  if (format == "+s") return {{Layout::records, struct_of(parts)}};
  if (format == "+r" && parts.size() == 2 && is_integer(parts[0])) {
    return {{Layout::runs, parts[1].type}};
  }
  if (parts.size() != 1) return std::nullopt;
  const ArrowField& element = parts[0];
  if (format == "+m" && element.layout == Layout::records && element.children.size() == 2) {
    return {{Layout::lists, DataType::map(element.children[0].type, element.children[1].type), 4}};
  }
  const DataType array = DataType::array(element.type);
  if (format == "+l" || format == "+L") return {{Layout::lists, array, format == "+l" ? 4 : 8}};
  if (format == "+vl" || format == "+vL") {
    return {{Layout::list_views, array, format == "+vl" ? 4 : 8}};
  }
  const auto size = absl::ConsumePrefix(&format, "+w:") ? parse_count(format) : std::nullopt;
  if (size) return {{Layout::fixed_lists, array, *size}};
  return std::nullopt;
}

std::string describe_unsupported(std::string_view format) {
  const char* what = "a type that is unknown or malformed";
  if (format.starts_with("tt")) what = "a time of day, which Graft has no type for";
  if (format.starts_with("+u")) what = "a union, which Graft does not read";
  if (format.starts_with("d:")) what = "a decimal that is malformed or needs more than 38 digits";
  return fmt::format("{} (format '{}')", what, format);
}

std::string name_of(const ArrowSchema* schema) {
  return schema && schema->name ? schema->name : "";
}

ArrowField import_field(const ArrowSchema* schema, const std::string& path, int depth) {
  const ArrowField here{.path = path};
  if (depth > max_depth) {
    throw Error("TYPE_TOO_DEEP", fmt::format("An Arrow type nests more than {} deep.", max_depth));
  }
  if (!schema || !schema->format || (schema->n_children > 0 && !schema->children)) {
    throw here.failure("an incomplete schema");
  }
  std::vector<ArrowField> parts;
  for (int64_t i = 0; i < schema->n_children; ++i) {
    const ArrowSchema* child = schema->children[i];
    parts.push_back(
        import_field(child, (depth == 0 ? "" : path + ".") + name_of(child), depth + 1));
  }
  const std::string_view format = schema->format;
  auto field = format.starts_with('+') ? nested(format, parts) : scalar(format);
  if (!field) throw here.failure(describe_unsupported(format), "UNSUPPORTED_ARROWTYPE");
  if (format.starts_with('+')) field->children = std::move(parts);
  field->path = path;

  if (schema->dictionary) {
    if (!is_integer(*field)) throw here.failure("a dictionary whose indices are not integers");
    ArrowField values = import_field(schema->dictionary, path, depth + 1);
    ArrowField indices =
        std::exchange(*field, {.layout = Layout::dictionary, .type = values.type, .path = path});
    field->children.push_back(std::move(indices));
    field->children.push_back(std::move(values));
  }
  field->type = with_metadata(field->type, schema->metadata);
  field->name = name_of(schema);
  // For these layouts the flag does not speak of the values.
  field->nullable = (schema->flags & ARROW_FLAG_NULLABLE) != 0 || field->layout == Layout::null ||
                    field->layout == Layout::dictionary || field->layout == Layout::runs;
  return std::move(*field);
}

}  // namespace

Error ArrowField::failure(std::string_view what, const char* error_class) const {
  if (path.empty()) return {error_class, fmt::format("The Arrow stream has {}.", what)};
  return {error_class, fmt::format("The Arrow column `{}` has {}.", path, what)};
}

ArrowField import_schema(const ArrowSchema& schema) {
  ArrowField root = import_field(&schema, "", 0);
  if (root.layout == Layout::records) return root;
  throw root.failure(fmt::format("arrays of {}, not record batches", to_sql(root.type)));
}

Schema columns_of(const ArrowField& root) {
  Schema columns;
  for (const ArrowField& field : root.children) {
    columns.push_back({field.name, field.type, field.nullable});
  }
  return columns;
}

}  // namespace graft::c_data
