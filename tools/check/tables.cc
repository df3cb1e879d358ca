#include "graft/tools/check/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "graft/tools/check/values.h"

namespace graft::check {
namespace {

// Drops rows until some of the columns have no value twice.
void make_keys(Table& table, Random& random) {
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (random.percent(40)) continue;
    std::vector<Value> seen;
    std::erase_if(table.rows, [&](const Row& row) {
      if (row[column].is_null() || std::ranges::count(seen, row[column]) > 0) return true;
      seen.push_back(row[column]);
      return false;
    });
  }
}

}  // namespace

std::vector<Table> tables_for(const Term& query, Expressions& expressions, Random& random) {
  std::vector<DataType> types;
  each_term(query, [&](const Term& term) {
    if (term.role == Role::column && !std::ranges::count(types, term.type)) {
      types.push_back(term.type);
    }
  });
  if (types.empty()) types.push_back(expressions.some_type());
  const bool has_claims = random.percent(45);
  const bool takes_over = random.percent(12);
  std::vector<Table> tables;
  for (size_t i = 1; i <= table_count; ++i) {
    Table& table = tables.emplace_back(fmt::format("t{}", i));
    for (const DataType type : types) {
      for (size_t copies = random.between(1, types.size() > 3 ? 1 : 3); copies > 0; --copies) {
        const auto letter = static_cast<char>('a' + table.columns.size());
        table.columns.push_back({fmt::format("{}{}", letter, i), type, random.percent(80)});
      }
    }
    if (random.percent(8)) table.layout = random.percent(50) ? Layout::structs : Layout::list;
    if (has_claims) {
      table.claims = fmt::format(", rows '1{}', seed '{}'",
                                 std::string(random.pick(std::array{1, 3, 5, 7, 7, 9}), '0'),
                                 random.below(100));
    }
    if (takes_over && random.percent(80)) table.claims += ", takeOver 'true'";
  }
  return tables;
}

void fill_tables(Trial& trial, Expressions& expressions, Random& random) {
  std::vector<Value> near;
  each_term(trial.query, [&](const Term& term) {
    if (term.role != Role::literal) return;
    std::ranges::copy(values_around(term.value), std::back_inserter(near));
  });
  for (Table& table : trial.tables) {
    table.rows.assign(random.pick(std::array{0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 9}), {});
    const size_t null_percent = random.pick(std::array{0, 20, 20, 50});
    for (const Field& field : table.columns) {
      std::vector<Value> fitting = near;
      std::erase_if(fitting, [&](const Value& one) { return one.type() != field.type; });
      for (Row& row : table.rows) {
        if (field.nullable && random.percent(null_percent)) {
          row.push_back(Value::null(field.type));
        } else {
          const bool is_near = !fitting.empty() && random.percent(25);
          row.push_back(is_near ? random.pick(fitting) : expressions.value(field.type));
        }
      }
    }
    if (table.rows.size() > 1 && random.percent(30)) table.rows.back() = table.rows.front();
    if (random.percent(25)) make_keys(table, random);
  }
}

}  // namespace graft::check
