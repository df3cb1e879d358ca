// The generators explode, posexplode, inline and stack.

#include "graft/plugins/functions/generators.h"
#include "graft/algebra/interfaces/generator.h"
#include "graft/algebra/interfaces/parameter_names.h"

namespace graft::functions {
namespace {

using enum TypeId;

Signature rows_of(const Arguments& arguments, DataType row) {
  return {.parameters = arguments.types(), .result = DataType::array(row), .can_fail = false};
}

Signature resolve_explode(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.type(0);
  if (type.is(map)) return rows_of(arguments, type.element());
  if (!type.is(array)) arguments.reject(0, "an array or a map");
  return rows_of(arguments, DataType::structure({{"col", type.element()}}));
}

Signature resolve_inline(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.type(0);
  if (!type.is(array) || !type.element().is(structure)) arguments.reject(0, "an array of structs");
  return rows_of(arguments, type.element());
}

// The same lists under another type. Nothing is copied.
KernelPtr bind_elements(const Binding& binding) {
  return column_kernel([type = binding.result](std::span<const Column> arguments, size_t) {
    auto lists = std::make_shared<ColumnData>(*arguments[0]);
    lists->type = type;
    if (Column& elements = lists->children[0]; elements->type != type.element()) {
      auto records = new_column(type.element(), elements->size);
      records->children = {elements};
      elements = records;
    }
    return lists;
  });
}

// stack(height, values...) fills its rows one after another, and what is left with NULLs.
Signature resolve_stack(const Arguments& arguments) {
  arguments.expect_count(2, Arguments::any_number);
  if (!arguments.type(0).is(integer)) arguments.reject(0, "an INT");
  if (!arguments[0].is(Literal)) arguments.reject_all("NON_FOLDABLE_INPUT");
  const Value* given = constant_value(arguments[0]);
  const int64_t height = given ? given->integer() : 0;
  if (height < 1) arguments.reject_all("VALUE_OUT_OF_RANGE");

  const size_t values = arguments.size() - 1;
  Schema columns;
  while (columns.size() * height < values) {
    columns.push_back({fmt::format("col{}", columns.size()), null});
  }
  for (size_t i = 0; i < values; ++i) {
    DataType& column = columns[i % columns.size()].type;
    const DataType type = arguments.type(i + 1);
    if (column.is(null)) column = type;
    if (type != column && !type.is(null)) arguments.reject_all("STACK_COLUMN_DIFF_TYPES");
  }
  Signature signature = rows_of(arguments, DataType::structure(columns));
  for (size_t i = 0; i < values; ++i) {
    signature.parameters[i + 1] = columns[i % columns.size()].type;
  }
  signature.strict = false;
  signature.never_null = true;
  return signature;
}

Column stacked(DataType type, size_t height, std::span<const Column> values, size_t rows) {
  const size_t size = height * rows;
  if (size > UINT32_MAX) {
    throw Error("COLLECTION_SIZE_LIMIT_EXCEEDED",
                fmt::format("`stack` cannot give {} rows for each row of a table.", height));
  }
  const std::span<const Field> fields = type.element().fields();
  const auto order = allocate<uint32_t>(size);
  auto records = new_column(type.element(), size);
  for (size_t field = 0; field < fields.size(); ++field) {
    std::vector<Column> pieces;
    for (size_t i = field; i < values.size(); i += fields.size()) pieces.push_back(values[i]);
    if (pieces.size() < height) pieces.push_back(repeat(Value::null(fields[field].type), rows));
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < height; ++i) {
        order.get()[row * height + i] = std::min(i, pieces.size() - 1) * rows + row;
      }
    }
    records->children.push_back(take(concatenate(pieces), {order.get(), size}));
  }
  auto lists = new_column(type, rows);
  auto* ranges = lists->allocate_data<ListRange>(rows);
  for (size_t row = 0; row < rows; ++row) {
    ranges[row] = {static_cast<uint32_t>(row * height), static_cast<uint32_t>(height)};
  }
  lists->children = {records};
  return lists;
}

KernelPtr bind_stack(const Binding& binding) {
  const size_t height = constant_value(binding.arguments[0])->integer();
  return column_kernel([type = binding.result, height](std::span<const Column> in, size_t rows) {
    return stacked(type, height, in.subspan(1), rows);
  });
}

}  // namespace

void define_generators(Module& module) {
  const auto define = [&](const std::string& plain, const Resolve& resolve, bool numbered,
                          const char* parameter) {
    for (const bool outer : {false, true}) {
      const std::string name = outer ? plain + "_outer" : plain;
      define_generator(module, {name}, resolve, bind_elements, {outer, numbered});
      name_parameters(module, name, {{parameter}});
    }
  };
  define("explode", resolve_explode, false, "collection");
  define("posexplode", resolve_explode, true, "collection");
  define("inline", resolve_inline, false, "input");
  define_generator(module, {"stack"}, resolve_stack, bind_stack);
}

}  // namespace graft::functions
