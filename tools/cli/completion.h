#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graft/session/session.h"

namespace graft::cli {

struct Completions {
  size_t typed = 0;                // the length of the word's start, which each choice replaces
  std::vector<std::string> words;  // sorted; a function's ends in `(`
};

// What the word before `cursor` may be: a keyword, a database, a table, a function, or a column of
// a table that the statement names.
Completions complete(std::string_view statement, size_t cursor, Session& session);

}  // namespace graft::cli
