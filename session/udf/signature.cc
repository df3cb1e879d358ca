#include "graft/session/udf/signature.h"

#include <absl/strings/match.h>

#include "graft/algebra/interfaces/arguments.h"

namespace graft::udf {
namespace {

// A cast goes by position, and would give a field the values of another name.
bool moves_fields(DataType from, DataType to) {
  if (from == to || !to.is_nested() || from.id() != to.id()) return false;
  if (!to.is(TypeId::structure)) return moves_fields(from.element(), to.element());
  const auto given = from.fields();
  const auto wanted = to.fields();
  for (size_t i = 0; i < std::min(given.size(), wanted.size()); ++i) {
    const auto is_it = [&](const Field& f) {
      return absl::EqualsIgnoreCase(f.name, wanted[i].name);
    };
    if (!is_it(given[i]) && std::ranges::any_of(given, is_it)) return true;
    if (moves_fields(given[i].type, wanted[i].type)) return true;
  }
  return false;
}

}  // namespace

Signature Declaration::resolve(std::span<const Expr> arguments) const {
  std::vector<DataType> types;
  for (const Field& parameter : parameters) types.push_back(parameter.type);
  const Arguments given(name, arguments);
  for (size_t i = 0; i < std::min(given.size(), types.size()); ++i) {
    if (moves_fields(given.type(i), types[i])) given.reject(i, to_sql(types[i]));
  }
  const bool strict = std::ranges::none_of(parameters, &Field::nullable);
  return {.parameters = given.as(std::move(types)),
          .result = result.type,
          .strict = strict,
          .gives_null = result.nullable,
          .deterministic = purity == Purity::pure};
}

bool Declaration::drops_rows(std::span<const Column> arguments, size_t rows,
                             std::vector<uint32_t>& kept) const {
  std::vector<const ColumnData*> tested;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i]->nulls && !parameters[i].nullable) tested.push_back(arguments[i].get());
  }
  if (tested.empty()) return false;
  kept.resize(rows);
  size_t count = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    bool lacks = false;
    for (const ColumnData* column : tested) lacks |= column->is_null(row);
    kept[count] = row;
    count += !lacks;
  }
  kept.resize(count);
  return count < rows;
}

}  // namespace graft::udf
