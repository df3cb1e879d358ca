#include "graft/session/statistics/saved_statistics.h"

#include <utility>

#include "graft/algebra/data/column_builder.h"
#include "graft/files/local_file_system.h"
#include "graft/session/warehouse/layout.h"
#include "graft/trees/json.h"

namespace graft {

// `sample` is an array, or NULL.
GRAFT_TREE(Figures);
GRAFT_NODE(ColumnFigures, Figures, (std::string, name), (DataType, type),
           (std::optional<Value>, min), (std::optional<Value>, max), (uint64_t, distinct),
           (uint64_t, nulls), (uint64_t, average_length), (uint64_t, max_length), (Value, sample));
GRAFT_NODE(TableFigures, Figures, (std::optional<uint64_t>, bytes), (std::optional<uint64_t>, rows),
           (std::vector<Figures>, columns));

namespace statements {
namespace {

namespace fs = std::filesystem;
using namespace warehouse_layout;

fs::path folder_of(const Warehouse& warehouse, const TableKey& key) {
  return warehouse.data(key).replace_filename(statistics_folder);
}

Value as_array(const Column& sample) {
  if (!sample) return {};
  std::vector<Value> values;
  values.reserve(sample->size);
  for (size_t row = 0; row < sample->size; ++row) values.push_back(value_at(sample, row));
  return Value::of_parts(DataType::array(sample->type), std::move(values));
}

Column as_column(const Value& array, DataType type) {
  if (array.is_null() || array.type() != DataType::array(type)) return nullptr;
  ColumnBuilder sample(type);
  for (const Value& value : array.parts()) sample.append(value);
  return sample.finish();
}

Figures to_tree(const TableStatistics& statistics, const Schema& schema, bool with_sample) {
  std::vector<Figures> columns;
  for (size_t i = 0; i < schema.size(); ++i) {
    const AnalyzedColumn* column = statistics.column(i);
    if (!column) continue;
    const auto& [min, max, distinct, nulls] = column->figures;
    columns.push_back(ColumnFigures(
        schema[i].name, schema[i].type, min, max, static_cast<uint64_t>(distinct.value_or(0)),
        static_cast<uint64_t>(nulls.value_or(0)), column->average_length, column->max_length,
        with_sample ? as_array(column->sample) : Value()));
  }
  return TableFigures(statistics.bytes, statistics.rows, std::move(columns));
}

// The columns of a database's table may have changed since.
TableStatistics from_tree(const TableFiguresNode& saved, const Schema& schema) {
  TableStatistics statistics{saved.bytes, saved.rows};
  for (const Figures& figures : saved.columns) {
    const auto* column = figures.as(ColumnFigures);
    const auto field =
        column ? std::ranges::find(schema, column->name, &Field::name) : schema.end();
    if (field == schema.end() || field->type != column->type) continue;
    const auto bound = [&](const std::optional<Value>& value) {
      return value && value->type() == field->type && !value->is_null() ? value : std::nullopt;
    };
    statistics.columns.resize(schema.size());
    statistics.columns[field - schema.begin()] = {
        {bound(column->min), bound(column->max), column->distinct, column->nulls},
        column->average_length,
        column->max_length,
        as_column(column->sample, field->type)};
  }
  return statistics;
}

}  // namespace

void save_statistics(const Warehouse& warehouse, const TableStore::Found& table,
                     const TableStatistics& statistics) {
  const auto files = files::local_file_system();
  const fs::path staged = warehouse.staged_data().replace_filename(statistics_folder);
  // The statement's last table may have left its old figures here.
  files->remove(staged);
  // Whoever may not read the rows may not read the sample.
  files->make_folder_like(warehouse.data(table.key), staged);
  const auto file = files->create(staged / statistics_file);
  file->write(to_json(to_tree(statistics, table.table->definition.relation->schema(),
                              table.table->source.home == Home::warehouse)));
  file->close();
  files->exchange(staged, folder_of(warehouse, table.key));
}

void remove_statistics(const Warehouse& warehouse, const TableKey& key) {
  files::local_file_system()->remove(folder_of(warehouse, key));
}

std::optional<TableStatistics> read_statistics(const Warehouse& warehouse, const TableKey& key,
                                               const Schema& schema, Context& context) try {
  const auto files = files::local_file_system();
  const fs::path path = folder_of(warehouse, key) / statistics_file;
  if (!files->find(path)) return std::nullopt;
  const auto file = files->open(path);
  std::string text(file->size(), '\0');
  file->read(0, text);
  const Tree tree = from_json(text, context).tree;
  const auto* saved = tree.as(TableFigures);
  return saved ? std::optional(from_tree(*saved, schema)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace statements
}  // namespace graft
