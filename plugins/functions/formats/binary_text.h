#pragma once

#include "graft/plugins/functions/row_arguments.h"

namespace graft::functions {

// to_char(binary, format)
void format_binary(ColumnBuilder& out, RowArguments in);

}  // namespace graft::functions
