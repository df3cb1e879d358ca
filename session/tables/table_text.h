#pragma once

// A table or a view as the SQL that creates it.

#include <cstdint>
#include <string>
#include <string_view>

#include "graft/session/table_store.h"

namespace graft::statements {

enum class Quoting : uint8_t { where_needed, always };

std::string name_text(std::string_view name, Quoting quoting);
std::string string_text(std::string_view text);
// Without a `;`. It has the values of all options.
std::string create_statement(const TableName& name, const StoredTable& table, Quoting quoting);

}  // namespace graft::statements
