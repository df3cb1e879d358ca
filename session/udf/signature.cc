#include "graft/session/udf/signature.h"

#include "graft/algebra/interfaces/arguments.h"

namespace graft::udf {

Signature Declaration::resolve(std::span<const Expr> arguments) const {
  std::vector<DataType> types;
  for (const Field& parameter : parameters) types.push_back(parameter.type);
  const bool strict = std::ranges::none_of(parameters, &Field::nullable);
  return {.parameters = Arguments(name, arguments).as(std::move(types)),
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
