#pragma once

// Values in PostgreSQL's binary form.

#include <string_view>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/database.h"

namespace graft::postgres {

// The server's type for the value is one for which type_for() gives the field's TypeId.
void append_binary(std::string_view bytes, const Field& field, ColumnBuilder& column);

// One message of a binary COPY, after its header. Gives false once no more rows are wanted.
bool append_copy_row(std::string_view message, const Schema& schema, database::RowBatcher& rows);
std::string_view without_copy_header(std::string_view first_message);

}  // namespace graft::postgres
