#pragma once

#include "graft/plugins/sqlite/file.h"

namespace graft::sqlite {

std::shared_ptr<const database::Dialect> dialect();

// As Connection::describe().
database::Description describe(File& file, const std::string& table);

// In double quotes, a name that no column has would be taken for a string.
std::string quoted_name(std::string_view name);

}  // namespace graft::sqlite
