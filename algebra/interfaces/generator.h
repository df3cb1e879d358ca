#pragma once

// A generator gives rows for each row, as `explode` does. It can stand in a SELECT list, in a
// LATERAL VIEW or in FROM. It is written as a scalar function whose result is an array of structs:
// each element is a row, and each field a column.
//
//   define_generator(module, {"words"}, resolve_words, bind_words);

#include "graft/algebra/interfaces/kernel.h"

namespace graft {

struct GeneratorOptions {
  bool outer = false;     // gives one row of NULLs in place of none
  bool numbered = false;  // has a first column, `pos`, that counts its rows from 0
};

class Generator : public ScalarFunction {
 public:
  virtual GeneratorOptions options() const = 0;
};

void define_generator(Module& module, Names names, const Resolve& resolve, const BindKernel& bind,
                      GeneratorOptions options = {});

}  // namespace graft
