#pragma once

// Values as the text that PostgreSQL reads. Unlike the binary form, it suits a column of any type
// that could hold the value: a STRING can go into jsonb, uuid or an enum.

#include <absl/time/time.h>

#include <string>

#include "graft/algebra/data/column.h"

namespace graft::postgres {

// The row is not NULL. A TIMESTAMP has the clock time of `zone`, and its offset.
void append_text(std::string& out, const ColumnData& column, size_t row, absl::TimeZone zone);
// In the text format of COPY.
std::string copy_text(const Batch& batch, absl::TimeZone zone);

}  // namespace graft::postgres
