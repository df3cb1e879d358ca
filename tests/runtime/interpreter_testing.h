#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/loader.h"
#include "graft/rules/registry.h"
#include "graft/runtime/interpreter/interpreter.h"

namespace graft::testing {

using Values = std::vector<Value>;
using Rows = std::vector<uint32_t>;

inline Column column_of(DataType type, const Values& values) {
  ColumnBuilder builder(type);
  for (const Value& value : values) builder.append(value);
  return builder.finish();
}

// A context with the function library.
class InterpreterFixture : public ::testing::Test {
 protected:
  InterpreterFixture() {
    registry_.discover(installed_modules());
    context_.provide<const Registry>(registry_);
    context_.provide<const Settings>(settings_);
  }

  static Values evaluate(const Interpreter& interpreter, const Batch& batch, Selection rows) {
    const Column result = interpreter.evaluate(batch, rows);
    Values values;
    for (size_t i = 0; i < result->size; ++i) values.push_back(value_at(result, i));
    return values;
  }
  Values evaluate(const Expr& expr, const Batch& batch) {
    return evaluate(Interpreter(expr, context_), batch, Selection::all(batch.size));
  }

  // In place, as operators do it.
  static Rows select(const Interpreter& interpreter, const Batch& batch, Selection rows) {
    RowBuffer buffer;
    if (rows.rows) rows.rows = std::copy_n(rows.rows, rows.size, buffer.rows) - rows.size;
    const Selection kept = interpreter.select(batch, rows, buffer.rows);
    Rows numbers;
    for (size_t i = 0; i < kept.size; ++i) numbers.push_back(kept[i]);
    return numbers;
  }
  Rows select(const Expr& condition, const Batch& batch) {
    return select(Interpreter(condition, context_), batch, Selection::all(batch.size));
  }

  Registry registry_;
  Settings settings_;
  Context context_;
};

}  // namespace graft::testing
