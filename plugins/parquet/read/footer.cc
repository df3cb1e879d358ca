#include "graft/plugins/parquet/read/footer.h"

#include <absl/container/flat_hash_set.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "graft/plugins/parquet/byte_buffer.h"
#include "graft/plugins/parquet/type_notes.h"
#include "graft/trees/error.h"

namespace graft::parquet_source {
namespace {

using arrow::Type;

DataType scalar_type(const arrow::DataType& type) {
  if (arrow::is_decimal(type.id())) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(type);
    if (decimal.precision() > DataType::max_precision) return {};
    return DataType::decimal(decimal.precision(), decimal.scale());
  }
  if (arrow::is_string(type.id()) || type.id() == Type::STRING_VIEW) return TypeId::string;
  switch (type.id()) {
    case Type::NA:
      return TypeId::null;
    case Type::BOOL:
      return TypeId::boolean;
    case Type::INT8:
      return TypeId::tinyint;
    case Type::UINT8:
    case Type::INT16:
      return TypeId::smallint;
    case Type::UINT16:
    case Type::INT32:
      return TypeId::integer;
    case Type::UINT32:
    case Type::INT64:
      return TypeId::bigint;
    case Type::UINT64:
      return DataType::decimal(20, 0);
    case Type::HALF_FLOAT:
    case Type::FLOAT:
      return TypeId::float32;
    case Type::DOUBLE:
      return TypeId::float64;
    case Type::DATE32:
      return TypeId::date;
    case Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty()
                 ? TypeId::timestamp_ntz
                 : TypeId::timestamp;
    case Type::DURATION:
      return TypeId::day_time_interval;
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return TypeId::binary;
    case Type::DICTIONARY:
      return scalar_type(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Type::EXTENSION:
      return scalar_type(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default:
      return {};
  }
}

int64_t nanos_per_tick(const arrow::DataType& type, const parquet::LogicalType& logical) {
  if (type.id() == Type::DURATION) {
    constexpr int64_t by_unit[] = {1'000'000'000, 1'000'000, 1000, 1};
    return by_unit[static_cast<const arrow::DurationType&>(type).unit()];
  }
  if (!logical.is_timestamp()) return 1000;
  using Unit = parquet::LogicalType::TimeUnit;
  const auto unit = static_cast<const parquet::TimestampLogicalType&>(logical).time_unit();
  return unit == Unit::MILLIS ? 1'000'000 : unit == Unit::NANOS ? 1 : 1000;
}

// Spark 3 marks the files that it writes in the old calendar.
bool has_legacy_calendar(const parquet::FileMetaData& file, bool is_int96) {
  const auto& notes = file.key_value_metadata();
  const int version = notes ? notes->FindKey("org.apache.spark.version") : -1;
  if (version < 0) return false;
  if (is_int96)
    return notes->value(version) < "3.1" || notes->Contains("org.apache.spark.legacyINT96");
  return notes->value(version) < "3.0" || notes->Contains("org.apache.spark.legacyDateTime");
}

StoredField stored_leaf(const parquet::arrow::SchemaField& node,
                        const parquet::FileMetaData& file) {
  const parquet::ColumnDescriptor* descriptor = file.schema()->Column(node.column_index);
  const bool is_int96 = descriptor->physical_type() == parquet::Type::INT96;
  const DataType type = is_int96 ? TypeId::timestamp : scalar_type(*node.field->type());
  const bool has_calendar = type.is(TypeId::date) || type.is(TypeId::timestamp);
  return {.name = node.field->name(),
          .type = type,
          .kind = type ? type.id() : TypeId::binary,
          .defined = descriptor->max_definition_level(),
          .leaf = node.column_index,
          .descriptor = descriptor,
          .nanos_per_tick = nanos_per_tick(*node.field->type(), *descriptor->logical_type()),
          .is_legacy = has_calendar && has_legacy_calendar(file, is_int96)};
}

// Arrow knows the many ways in which writers have spelt lists and maps.
StoredField stored_field(const parquet::arrow::SchemaField& node,
                         const parquet::FileMetaData& file) {
  if (node.is_leaf()) return stored_leaf(node, file);
  const Type::type id = node.field->type()->storage_id();
  const TypeId kind = id == Type::STRUCT ? TypeId::structure
                      : id == Type::MAP  ? TypeId::map
                                         : TypeId::array;
  // A list's level is that of having an element.
  StoredField field{node.field->name(),
                    {},
                    kind,
                    static_cast<int16_t>(node.level_info.def_level - (id != Type::STRUCT))};
  Schema parts;
  for (const auto& child : node.children) {
    parts.push_back(
        {child.field->name(), field.parts.emplace_back(stored_field(child, file)).type});
  }
  if (parts.empty()) throw std::invalid_argument("a group has no fields");
  if (kind == TypeId::map) {
    field.parts[0].parts.at(0).name = "key";
    field.parts[0].parts.at(1).name = "value";
  }
  if (std::ranges::any_of(parts, [](const Field& part) { return !part.type; })) return field;
  const DataType first = parts[0].type;
  field.type = kind == TypeId::structure ? DataType::structure(std::move(parts))
               : kind == TypeId::array
                   ? DataType::array(first)
                   : DataType::map(first.fields()[0].type, first.fields()[1].type);
  return field;
}

std::shared_ptr<const parquet::FileMetaData> read_metadata(const InputFile& file) {
  const auto size = static_cast<int64_t>(file.size());
  const std::string tail = size < 12 ? "" : read_bytes(file, size - 8, 8);
  if (tail.ends_with("PARE")) throw std::invalid_argument("it is encrypted");
  if (!tail.ends_with("PAR1")) {
    throw std::invalid_argument("it has no footer, so it is cut short or of another format");
  }
  auto length = load<uint32_t>(tail.data());
  const std::string bytes = read_bytes(file, size - 8 - length, length);
  auto metadata = parquet::FileMetaData::Make(bytes.data(), &length);
  if (metadata->is_encryption_algorithm_set()) throw std::invalid_argument("it is encrypted");
  return metadata;
}

}  // namespace

Footer::Footer(const DataFile& file) {
  reading(file.path(), [&] {
    metadata = read_metadata(*file.open());
    const auto& notes = metadata->key_value_metadata();
    parquet::arrow::SchemaManifest manifest;
    PARQUET_THROW_NOT_OK(parquet::arrow::SchemaManifest::Make(
        metadata->schema(), notes, parquet::ArrowReaderProperties(), &manifest));
    absl::flat_hash_set<std::string> names;
    for (const auto& node : manifest.schema_fields) {
      const StoredField& column = columns.emplace_back(stored_field(node, *metadata));
      if (!names.insert(column.name).second) {
        throw Error("COLUMN_ALREADY_EXISTS",
                    fmt::format("{} has two columns named `{}`.", file.path(), column.name));
      }
      schema.push_back({column.name, column.type, node.field->nullable()});
    }
    if (notes) add_type_notes(*notes, schema);
  });
}

std::string read_bytes(const InputFile& file, int64_t offset, int64_t size) {
  if (offset < 0 || size < 0 || static_cast<uint64_t>(offset) + size > file.size()) {
    throw std::range_error("its footer points outside it");
  }
  std::string bytes(size, '\0');
  file.read(offset, bytes);
  return bytes;
}

void reading(std::string_view path, absl::FunctionRef<void()> work) try {
  work();
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  throw Error("FAILED_READ_FILE", fmt::format("Cannot read {} as Parquet: {}", path, error.what()));
}

}  // namespace graft::parquet_source
