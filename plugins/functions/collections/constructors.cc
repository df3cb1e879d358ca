// array, array_repeat, map and named_struct.

#include "graft/algebra/interfaces/prepared_function.h"
#include "graft/plugins/functions/collections/maps.h"
#include "graft/plugins/functions/collections/signatures.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {
namespace {

Signature constructor(std::vector<DataType> parameters, DataType result, bool can_fail = false) {
  return {.parameters = std::move(parameters),
          .result = result,
          .strict = false,
          .never_null = true,
          .can_fail = can_fail};
}

// Every second one, from `first` on.
std::vector<Column> alternate(Columns pairs, size_t first) {
  std::vector<Column> chosen;
  for (size_t i = first; i < pairs.size(); i += 2) chosen.push_back(pairs[i]);
  return chosen;
}

Signature resolve_array(const Arguments& arguments) {
  const DataType element = arguments.common();
  return constructor(std::vector(arguments.size(), element), DataType::array(element));
}

Column make_arrays(DataType type, Columns values, size_t rows) {
  if (values.empty()) return repeat(Value::of_parts(type, {}), rows);
  const auto pick = [&](size_t row, Rows& out) {
    for (size_t i = 0; i < values.size(); ++i) out.add(i * rows + row);
    return true;
  };
  return lay_out({}, rows, pick).over(type, concatenate(values));
}

Signature resolve_repeat(const Arguments& arguments) {
  arguments.expect_count(2);
  return {.parameters = {arguments.type(0), index_argument(arguments, 1)},
          .result = DataType::array(arguments.type(0)),
          .strict = false};
}

Column repeated(DataType type, Columns arguments, size_t rows) {
  const auto pick = [&](size_t row, Rows& out) {
    const int32_t count = std::max(arguments[1]->slots<int32_t>()[row], 0);
    check_array_size(count);
    out.add_copies(row, count);
    return true;
  };
  return lay_out(arguments.last(1), rows, pick).over(type, arguments[0]);
}

void expect_pairs(const Arguments& arguments) {
  if (arguments.size() % 2 == 0) return;
  throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
              fmt::format("`{}` takes an even number of arguments, not {}.", arguments.function(),
                          arguments.size()));
}

Signature resolve_map(const Arguments& arguments) {
  expect_pairs(arguments);
  const DataType key = map_key_type(arguments, arguments.common(0, 2));
  const DataType value = arguments.common(1, 2);
  std::vector<DataType> parameters;
  for (size_t i = 0; i < arguments.size(); ++i) parameters.push_back(i % 2 == 0 ? key : value);
  const bool can_fail = arguments.size() > 2 || (arguments.size() == 2 && nullable(arguments[0]));
  return constructor(std::move(parameters), DataType::map(key, value), can_fail);
}

Column maps_of(DataType type, Columns pairs, size_t rows) {
  const Column keys = make_arrays(DataType::array(type.key()), alternate(pairs, 0), rows);
  const Column values = make_arrays(DataType::array(type.value()), alternate(pairs, 1), rows);
  return make_maps(type, keys, elements_of(keys), elements_of(values));
}

Exprs with_folded_names(const Arguments& arguments, Context& context) {
  Exprs prepared;
  for (size_t i = 0; i < arguments.size(); ++i) {
    prepared.push_back(i % 2 == 0 ? folded(arguments[i], context) : arguments[i]);
  }
  return prepared;
}

Signature resolve_named_struct(const Arguments& arguments) {
  expect_pairs(arguments);
  std::vector<Field> fields;
  for (size_t i = 0; i < arguments.size(); i += 2) {
    const Value* name = constant_value(arguments[i]);
    if (!name || !name->type().is(TypeId::string)) {
      throw Error("DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
                  fmt::format("Argument {} of `named_struct` must be a constant string.", i + 1));
    }
    fields.push_back({name->bytes(), arguments.type(i + 1)});
  }
  return constructor(arguments.types(), DataType::structure(std::move(fields)));
}

Column structs_of(DataType type, Columns pairs, size_t rows) {
  return records(type, alternate(pairs, 1), rows);
}

}  // namespace

void define_constructors(Module& module) {
  define_function(module, {"array"}, resolve_array, whole_columns(make_arrays));
  define_function(module, {"array_repeat"}, resolve_repeat, whole_columns(repeated));
  define_function(module, {"map"}, resolve_map, whole_columns(maps_of));
  define_prepared_function(module, {"named_struct"}, with_folded_names, resolve_named_struct,
                           whole_columns(structs_of));
}

}  // namespace graft::functions
