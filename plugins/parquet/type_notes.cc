#include "graft/plugins/parquet/type_notes.h"

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "graft/algebra/data/interval_names.h"
#include "graft/algebra/user_types/behaviour.h"

namespace graft::parquet_source {
namespace {

using Json = nlohmann::json;

constexpr auto spark_key = "org.apache.spark.sql.parquet.row.metadata";
constexpr auto graft_key = "graft.row.metadata";

// Spark's JSON form of a type.
Json json_of(DataType type, bool with_names) {
  if (!type.user_name().empty()) {
    Json storage = json_of(type.without_name(), with_names);
    if (!with_names) return storage;
    Json note = {{"type", "udt"}, {"name", type.user_name()}, {"sqlType", std::move(storage)}};
    if (has_key(type)) note["ownOrder"] = true;
    return note;
  }
  switch (type.id()) {
    case TypeId::tinyint:
      return "byte";
    case TypeId::smallint:
      return "short";
    case TypeId::integer:
      return "integer";
    case TypeId::bigint:
      return "long";
    case TypeId::array:
      return {{"type", "array"},
              {"elementType", json_of(type.element(), with_names)},
              {"containsNull", true}};
    case TypeId::map:
      return {{"type", "map"},
              {"keyType", json_of(type.key(), with_names)},
              {"valueType", json_of(type.value(), with_names)},
              {"valueContainsNull", true}};
    case TypeId::structure: {
      Json fields = Json::array();
      for (const Field& field : type.fields()) {
        fields.push_back({{"name", field.name},
                          {"type", json_of(field.type, with_names)},
                          {"nullable", true},
                          {"metadata", Json::object()}});
      }
      return {{"type", "struct"}, {"fields", std::move(fields)}};
    }
    default:
      return to_string(type);
  }
}

const Json& member(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

DataType noted(DataType type, const Json& note);

void note_fields(const Json& note, Schema& fields) {
  std::map<std::string, const Json*> notes;
  for (const Json& field : member(note, "fields")) {
    const auto* name = member(field, "name").get_ptr<const std::string*>();
    if (name) notes.emplace(*name, &member(field, "type"));
  }
  for (Field& field : fields) {
    const auto found = notes.find(field.name);
    if (field.type && found != notes.end()) field.type = noted(field.type, *found->second);
  }
}

DataType noted(DataType type, const Json& note) {
  if (member(note, "type") == "udt") {
    const DataType storage = noted(type, member(note, "sqlType"));
    const Json& name = member(note, "name");
    if (!name.is_string()) return storage;
    const DataType named = DataType::named(name.get<std::string>(), storage);
    if (member(note, "ownOrder") == true) expect_key(named);
    return named;
  }
  switch (type.id()) {
    case TypeId::integer:
    case TypeId::bigint: {
      const auto* name = note.get_ptr<const std::string*>();
      if (!name || !name->starts_with("interval")) return type;
      const TypeId kind =
          type.is(TypeId::integer) ? TypeId::year_month_interval : TypeId::day_time_interval;
      return interval_named(*name, kind).value_or(type);
    }
    case TypeId::array:
      return DataType::array(noted(type.element(), member(note, "elementType")));
    case TypeId::map:
      return DataType::map(noted(type.key(), member(note, "keyType")),
                           noted(type.value(), member(note, "valueType")));
    case TypeId::structure: {
      Schema fields(type.fields().begin(), type.fields().end());
      note_fields(note, fields);
      return DataType::structure(std::move(fields));
    }
    default:
      return type;
  }
}

}  // namespace

std::shared_ptr<const arrow::KeyValueMetadata> type_notes(const Schema& schema) {
  const DataType columns = DataType::structure(schema);
  const std::string for_spark = json_of(columns, false).dump();
  const std::string for_graft = json_of(columns, true).dump();
  auto metadata = std::make_shared<arrow::KeyValueMetadata>();
  metadata->Append(spark_key, for_spark);
  if (for_graft != for_spark) metadata->Append(graft_key, for_graft);
  return metadata;
}

void add_type_notes(const arrow::KeyValueMetadata& metadata, Schema& columns) {
  const int place = metadata.FindKey(metadata.Contains(graft_key) ? graft_key : spark_key);
  if (place < 0) return;
  const std::string& text = metadata.value(place);
  // Most files have nothing to add, and a table may have thousands.
  if (text.find("interval") == text.npos && text.find("udt") == text.npos) return;
  note_fields(Json::parse(text, nullptr, /*allow_exceptions=*/false), columns);
}

}  // namespace graft::parquet_source
