#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "graft/trees/error.h"

namespace graft {

// The exception that is being handled, as an Error.
Error current_error();

// An error for people to read. The line is shown if the error's origin is in `sql`, which starts
// on line `first_line` of its file:
//
//   [DIVIDE_BY_ZERO] Division by zero.
//   line 1: SELECT 1 / 0
//                  ^^^^^
std::string error_text(const Error& error, std::string_view sql = {}, size_t first_line = 1);

// How many columns of a terminal some UTF-8 text takes.
size_t display_width(std::string_view text);

}  // namespace graft
