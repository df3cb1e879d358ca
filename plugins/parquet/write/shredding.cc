#include "graft/plugins/parquet/write/shredding.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <numeric>

#include "graft/plugins/parquet/write/values.h"
#include "graft/trees/error.h"

namespace graft::parquet_source {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using Physical = parquet::Type;

struct Primitive {
  Physical::type physical;
  std::shared_ptr<const LogicalType> logical = LogicalType::None();
  int length = -1;
};

Primitive primitive_of(DataType type) {
  switch (type.id()) {
    case TypeId::null:
      return {Physical::INT32, LogicalType::Null()};
    case TypeId::boolean:
      return {Physical::BOOLEAN};
    case TypeId::tinyint:
      return {Physical::INT32, LogicalType::Int(8, true)};
    case TypeId::smallint:
      return {Physical::INT32, LogicalType::Int(16, true)};
    case TypeId::float32:
      return {Physical::FLOAT};
    case TypeId::float64:
      return {Physical::DOUBLE};
    case TypeId::decimal: {
      const auto logical = LogicalType::Decimal(type.precision(), type.scale());
      if (type.storage() == Storage::i128) {
        return {Physical::FIXED_LEN_BYTE_ARRAY, logical, sizeof(Int128)};
      }
      return {is_int32_decimal(type) ? Physical::INT32 : Physical::INT64, logical};
    }
    case TypeId::string:
      return {Physical::BYTE_ARRAY, LogicalType::String()};
    case TypeId::binary:
      return {Physical::BYTE_ARRAY};
    case TypeId::date:
      return {Physical::INT32, LogicalType::Date()};
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      return {Physical::INT64,
              LogicalType::Timestamp(type.is(TypeId::timestamp), LogicalType::TimeUnit::MICROS)};
    default:
      return {type.storage() == Storage::i32 ? Physical::INT32 : Physical::INT64};
  }
}

NodePtr node_of(const std::string& name, DataType type, std::vector<DataType>& leaves,
                Repetition::type repetition = Repetition::OPTIONAL) {
  if (!type.is_nested()) {
    leaves.push_back(type);
    const auto [physical, logical, length] = primitive_of(type);
    return parquet::schema::PrimitiveNode::Make(name, repetition, logical, physical, length);
  }
  if (type.is(TypeId::array)) {
    const NodePtr element = node_of("element", type.element(), leaves);
    const NodePtr list = GroupNode::Make("list", Repetition::REPEATED, {element});
    return GroupNode::Make(name, repetition, {list}, LogicalType::List());
  }
  if (type.is(TypeId::map)) {
    if (type.key().is(TypeId::null)) {
      throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                  fmt::format("Parquet cannot hold `{}`, whose keys have no type. Cast it.", name));
    }
    const NodePtr key = node_of("key", type.key(), leaves, Repetition::REQUIRED);
    const NodePtr value = node_of("value", type.value(), leaves);
    const NodePtr entries = GroupNode::Make("key_value", Repetition::REPEATED, {key, value});
    return GroupNode::Make(name, repetition, {entries}, LogicalType::Map());
  }
  if (type.fields().empty()) {
    throw Error("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE",
                fmt::format("Parquet cannot hold `{}`, which has no fields.", name));
  }
  parquet::schema::NodeVector fields;
  absl::flat_hash_set<std::string> names;
  for (const Field& field : type.fields()) {
    if (!names.insert(absl::AsciiStrToLower(field.name)).second) {
      throw Error("COLUMN_ALREADY_EXISTS",
                  fmt::format("`{}` has two fields named `{}`.", name, field.name));
    }
    fields.push_back(node_of(field.name, field.type, leaves));
  }
  return GroupNode::Make(name, repetition, fields);
}

// The levels so far, on the way down to a leaf. An entry whose definition is `defined` stands for
// the next of `rows` in the column that the way has reached. The others ended above.
struct Path {
  std::vector<uint16_t> definitions;
  std::vector<uint16_t> repetitions;
  std::vector<uint32_t> rows;
  uint16_t defined = 0;
  uint16_t repeated = 0;

  void enter_optional(const ColumnData& column) {
    const bool is_void = column.type.is(TypeId::null);
    size_t next = 0;
    size_t kept = 0;
    for (uint16_t& level : definitions) {
      if (level != defined) continue;
      const uint32_t row = rows[next++];
      if (is_void || column.is_null(row)) continue;
      rows[kept++] = row;
      ++level;
    }
    rows.resize(kept);
    ++defined;
  }

  Path elements(const ListRange* lists) const {
    Path inner{.defined = uint16_t(defined + 1), .repeated = uint16_t(repeated + 1)};
    for (size_t entry = 0, next = 0; entry < definitions.size(); ++entry) {
      const ListRange list = definitions[entry] == defined ? lists[rows[next++]] : ListRange{};
      inner.definitions.push_back(list.size == 0 ? definitions[entry] : inner.defined);
      inner.repetitions.push_back(repetitions[entry]);
      inner.definitions.resize(inner.definitions.size() + std::max(list.size, 1U) - 1,
                               inner.defined);
      inner.repetitions.resize(inner.definitions.size(), inner.repeated);
      for (uint32_t i = 0; i < list.size; ++i) inner.rows.push_back(list.offset + i);
    }
    return inner;
  }
};

using Emit = absl::FunctionRef<void(const Path&, const Column& leaf)>;

void descend(const Column& column, Path path, Emit emit, bool is_optional = true) {
  if (is_optional) path.enter_optional(*column);
  if (!column->type.is_nested()) return emit(path, column);
  if (column->type.is(TypeId::structure)) {
    for (const Column& field : column->children) descend(field, path, emit);
    return;
  }
  Path elements = path.elements(column->slots<ListRange>());
  const Column& child = column->children[0];
  if (column->type.is(TypeId::array)) return descend(child, std::move(elements), emit);
  descend(child->children[0], elements, emit, /*is_optional=*/false);
  descend(child->children[1], std::move(elements), emit);
}

}  // namespace

Layout layout_of(const Schema& schema) {
  Layout layout;
  layout.root = std::static_pointer_cast<GroupNode>(
      node_of("schema", DataType::structure(schema), layout.leaves, Repetition::REQUIRED));
  return layout;
}

void shred(const Column& column, absl::FunctionRef<void(const Shreds&)> emit) {
  const size_t rows = column->size;
  if (!column->type.is_nested() && !column->nulls && !column->type.is(TypeId::null)) {
    return emit({rows, {}, {}, column});
  }
  Path top{std::vector<uint16_t>(rows), std::vector<uint16_t>(rows), std::vector<uint32_t>(rows)};
  std::iota(top.rows.begin(), top.rows.end(), 0);
  descend(column, std::move(top), [&](const Path& path, const Column& leaf) {
    emit({rows, path.definitions, path.repetitions,
          take(leaf, {path.rows.data(), path.rows.size()})});
  });
}

}  // namespace graft::parquet_source
