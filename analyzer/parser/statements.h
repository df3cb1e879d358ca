#pragma once

// The productions that statements.cc calls. Each starts after the words that chose it.

#include "graft/algebra/plans/catalog_statements.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {

// definitions.cc
Statement create(Tokens& in);
Statement alter(Tokens& in);
Statement drop(Tokens& in);
// `(key [=] value, ...)`
Options options(Tokens& in);
// Throws if a key is in both.
void add_options(const Options& more, Options& options);
// Takes DATABASE, or another word for it.
bool accept_database(Tokens& in);

// listings.cc
Statement show(Tokens& in);
Statement describe(Tokens& in);

// variables.cc
Statement declare(Tokens& in);
Statement set_variables(Tokens& in);
Statement execute_immediate(Tokens& in);

}  // namespace graft::parser
