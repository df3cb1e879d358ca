#pragma once

// What the tests of the function library share.

#include <gmock/gmock.h>

#include <string_view>
#include <vector>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/rules/loader.h"
#include "graft/rules/registry.h"

namespace graft {

inline void PrintTo(const Value& value, std::ostream* out) { *out << to_string(value); }

using ValueList = std::vector<Value>;

inline Column column_of(DataType type, const ValueList& values) {
  ColumnBuilder builder(type);
  for (const Value& value : values) {
    builder.append(value.is_null() ? Value::null(type) : value);
  }
  return builder.finish();
}

inline ValueList values_of(const Column& column) {
  ValueList values;
  for (size_t row = 0; row < column->size; ++row) values.push_back(value_at(column, row));
  return values;
}

inline Expr input(uint32_t index, DataType type) { return InputColumn(index, type); }

// A context whose registry holds the library, and whatever a test adds.
class LibraryTest : public testing::Test {
 protected:
  LibraryTest() {
    registry.add(load_module(installed_modules() / "libfunctions.so"));
    context.provide<const Registry>(registry);
    context.provide<const Settings>(settings);
  }

  std::shared_ptr<const Kernel> kernel(std::string_view name, Exprs arguments) {
    return bind_kernel(call(name, std::move(arguments), context), context);
  }

  Registry registry;
  Settings settings;
  Context context;
};

}  // namespace graft
