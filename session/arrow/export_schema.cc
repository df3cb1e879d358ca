// SQL types as Arrow's. The formats and the names of parts are Spark's.

#include <fmt/format.h>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/session/arrow/export.h"
#include "graft/session/arrow/metadata.h"

namespace graft::c_data {
namespace {

struct SchemaState {
  std::string format;
  std::string name;
  std::string metadata;
  Children<ArrowSchema> children{};
};

std::string format_of(DataType type, const ArrowOptions& options) {
  switch (type.id()) {
    case TypeId::null:
      return "n";
    case TypeId::boolean:
      return "b";
    case TypeId::tinyint:
      return "c";
    case TypeId::smallint:
      return "s";
    case TypeId::integer:
      return "i";
    case TypeId::bigint:
      return "l";
    case TypeId::float32:
      return "f";
    case TypeId::float64:
      return "g";
    case TypeId::decimal:
      return fmt::format("d:{},{}", type.precision(), type.scale());
    case TypeId::string:
      return options.large_strings ? "U" : "u";
    case TypeId::binary:
      if (is_calendar_interval(type)) return "tin";
      return options.large_strings ? "Z" : "z";
    case TypeId::date:
      return "tdD";
    case TypeId::timestamp:
      // With no zone, it would be a TIMESTAMP_NTZ.
      return "tsu:" + (options.time_zone.empty() ? "UTC" : options.time_zone);
    case TypeId::timestamp_ntz:
      return "tsu:";
    case TypeId::year_month_interval:
      return "tiM";
    case TypeId::day_time_interval:
      return "tDu";
    case TypeId::array:
      return "+l";
    case TypeId::map:
      return "+m";
    case TypeId::structure:
      break;
  }
  return "+s";
}

Owned<ArrowSchema> export_field(const Field& field, std::span<const Field> parts,
                                const ArrowOptions& options);

Owned<ArrowSchema> export_field(const Field& field, const ArrowOptions& options) {
  const DataType type = field.type;
  if (type.is(TypeId::array))
    return export_field(field, Schema{{"element", type.element()}}, options);
  if (!type.is(TypeId::map)) return export_field(field, type.fields(), options);
  return export_field(field, Schema{{"key", type.key(), false}, {"value", type.value()}}, options);
}

Owned<ArrowSchema> export_field(const Field& field, std::span<const Field> parts,
                                const ArrowOptions& options) {
  auto state = std::make_unique<SchemaState>(
      SchemaState{format_of(field.type, options), field.name, metadata_of(field.type)});
  if (field.type.is(TypeId::map)) {
    state->children.add(export_field({"entries", field.type.element(), false}, parts, options));
  } else {
    for (const Field& part : parts) state->children.add(export_field(part, options));
  }
  ArrowSchema schema{.format = state->format.c_str(),
                     .name = state->name.c_str(),
                     .metadata = state->metadata.empty() ? nullptr : state->metadata.data(),
                     .flags = field.nullable ? ARROW_FLAG_NULLABLE : 0,
                     .release = release_state<SchemaState>};
  state->children.attach_to(schema);
  schema.private_data = state.release();
  return Owned(&schema);
}

}  // namespace

Owned<ArrowSchema> export_schema(const Schema& schema, const ArrowOptions& options) {
  return export_field({"", DataType::structure({}), false}, schema, options);
}

}  // namespace graft::c_data
