#include "graft/plugins/csv/file_options.h"

#include <fmt/format.h>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/files/text_encoding.h"

namespace graft::csv {

std::string encoding_in(const Options& options) {
  return checked_encoding(options.text("encoding", options.text("charset", "")));
}

char decimal_separator_in(const Options& options) {
  const char point = options.character("decimalseparator", 0);
  if (point != 0 && point != '.' && point != ',') {
    throw options.invalid("decimalseparator", "a full stop or a comma");
  }
  return point;
}

void check_column_types(const Schema& schema, bool writes) {
  for (const Field& field : schema) {
    if (!field.type.is_nested() && !(writes && field.type.is(TypeId::binary))) continue;
    throw Error(
        "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
        fmt::format("CSV cannot hold the column `{}` of type {}.", field.name, to_sql(field.type)));
  }
}

}  // namespace graft::csv
