#include "graft/runtime/cache/field_filters.h"

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/narrowing.h"

namespace graft::cache {

Exprs with_fields_as_columns(Exprs filters, const Schema& schema) {
  for (Expr& filter : filters) {
    if (!contains(filter, GetField)) continue;
    std::vector<DataType> types;
    std::vector<uint32_t> first_field;
    for (const Field& column : schema) types.push_back(column.type);
    for (size_t i = 0; i < types.size(); ++i) {
      first_field.push_back(types.size());
      for (const Field& field : types[i].fields()) types.push_back(field.type);
    }
    filter = filter.transform(GRAFT_CASES {
      GRAFT_CASE((column, type, field), GetField(InputColumn(column, type), field)) {
        const auto position = position_in(types[column], type, field);
        if (!position) return {};
        return InputColumn(first_field[column] + *position, type.fields()[field].type);
      };
    });
  }
  return filters;
}

}  // namespace graft::cache
