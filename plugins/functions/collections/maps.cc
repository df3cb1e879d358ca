// Functions that make maps out of other collections.

#include "graft/plugins/functions/collections/maps.h"

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/expressions/lambda.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/interfaces/prepared_function.h"
#include "graft/plugins/functions/collections/element_order.h"
#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/collections/signatures.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"
#include "graft/rules/registry.h"

namespace graft::functions {
namespace {

using enum TypeId;

Column without_negative_zero(const Column& keys) {
  return with_real(keys->type, [&]<class T>(T) {
    return compute_each<T>(keys->type, {&keys, 1}, keys->size,
                           [&](size_t i) { return keys->slots<T>()[i] + 0; });
  });
}

Column maps_of_pairs(DataType type, const Column& lists) {
  const Column& pairs = elements_of(lists);
  return make_maps(type, lists, pairs->children[0], pairs->children[1]);
}

// The lists, but NULL where one of their elements is.
Column if_complete(const Column& lists) {
  const Column& elements = elements_of(lists);
  const auto keep = [&](size_t row, Rows& out) {
    const ListRange range = list_at(lists, row);
    for (size_t i = 0; elements->nulls && i < range.size; ++i) {
      if (elements->is_null(range.offset + i)) return false;
    }
    out.add(range);
    return true;
  };
  return lay_out({&lists, 1}, lists->size, keep).over(lists->type, elements);
}

Signature resolve_from_arrays(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType key = map_key_type(arguments, array_argument(arguments, 0).element());
  return {.parameters = arguments.types(),
          .result = DataType::map(key, array_argument(arguments, 1).element())};
}

Column from_arrays(DataType type, Columns arrays, size_t rows) {
  const Column keys = without_unused_elements(null_where(arrays[0], arrays));
  const Column values = without_unused_elements(null_where(arrays[1], arrays));
  for (size_t row = 0; row < rows; ++row) {
    if (list_at(keys, row).size == list_at(values, row).size) continue;
    throw Error("INVALID_PARAMETER_VALUE.LENGTH",
                fmt::format("A map cannot be made of {} keys and {} values.",
                            list_at(keys, row).size, list_at(values, row).size));
  }
  return make_maps(type, keys, elements_of(keys), elements_of(values));
}

Signature resolve_from_entries(const Arguments& arguments) {
  arguments.expect_count(1);
  const auto pair = array_argument(arguments, 0).element().fields();
  if (pair.size() != 2) arguments.reject(0, "an array of structs of two fields");
  return {.parameters = arguments.types(),
          .result = DataType::map(map_key_type(arguments, pair[0].type), pair[1].type),
          .gives_null = true};
}

Column from_entries(DataType type, Columns arrays, size_t) {
  return maps_of_pairs(type, if_complete(arrays[0]));
}

Signature resolve_concat(const Arguments& arguments) {
  const DataType type = arguments.size() == 0 ? DataType::map(string, string) : arguments.type(0);
  for (const DataType other : arguments.types()) {
    if (!other.is(map)) arguments.reject_all("MAP_CONCAT_DIFF_TYPES");
  }
  const DataType common = arguments.size() == 0 ? type : arguments.common();
  for (const DataType other : arguments.types()) {
    if (cast_can_fail(other.key(), common.key())) arguments.reject_all("DATA_DIFF_TYPES");
  }
  return {.parameters = std::vector(arguments.size(), common), .result = common};
}

Column concat(DataType type, Columns maps, size_t rows) {
  if (maps.empty()) return repeat(Value::of_parts(type, {}), rows);
  return maps_of_pairs(type, joined_lists(maps, rows));
}

// The delimiters are regular expressions, so `split` takes the text apart:
//   str_to_map(text, a, b)   =>   str_to_map(transform(split(text, a), pair -> split(pair, b, 2)))
Exprs split_pairs(const Arguments& arguments, Context& context) {
  arguments.as({string, string, string}, 2);
  const auto delimiter = [&](size_t i, const char* otherwise) {
    return i < arguments.size() ? folded(cast_to(arguments[i], string), context)
                                : Expr(Literal(otherwise));
  };
  Expr inner = delimiter(2, ":");
  Exprs captures;
  if (!inner.is(Literal)) captures.push_back(std::exchange(inner, LambdaCapture(0U, string)));
  const Expr pairs = call("split", {arguments[0], delimiter(1, ",")}, context);
  const Expr parts = call("split", {LambdaParameter(0U, string), inner, Literal(2)}, context);
  const FunctionRef transform("transform",
                              context.get<const Registry>().find<Function>("transform"));
  return {HigherOrderCall(transform, Exprs{pairs}, Lambdas{Closure(1U, parts)}, captures)};
}

Column from_split_pairs(DataType type, Columns arguments, size_t) {
  const Column lists = if_complete(arguments[0]);
  const Column& pairs = elements_of(lists);
  const auto part = [&](uint32_t index) {
    return pick_each(elements_of(pairs), {}, pairs->size, [&](size_t i) {
      return index < list_at(pairs, i).size ? list_at(pairs, i).offset + index : no_row;
    });
  };
  return make_maps(type, lists, part(0), part(1));
}

}  // namespace

Column make_maps(DataType type, const Column& lists, Column keys, Column values) {
  keys = flatten(keys);
  if (keys->type.is_floating()) keys = without_negative_zero(keys);
  EqualElements equal(keys);
  for (size_t row = 0; row < lists->size; ++row) {
    const ListRange range = list_at(lists, row);
    equal.look_at(range);
    for (uint32_t i = range.offset; i < range.offset + range.size; ++i) {
      if (keys->is_null(i)) throw Error("NULL_MAP_KEY", "A map's key cannot be NULL.");
      if (equal.is_first(i)) continue;
      throw Error("DUPLICATED_MAP_KEY",
                  fmt::format("The key {} comes twice in one map.", describe(value_at(keys, i))));
    }
  }
  return with_elements(lists, type, records(type.element(), {keys, std::move(values)}, keys->size));
}

void define_maps(Module& module) {
  define_function(module, {"map_from_arrays"}, resolve_from_arrays, whole_columns(from_arrays));
  define_function(module, {"map_from_entries"}, resolve_from_entries, whole_columns(from_entries));
  define_function(module, {"map_concat"}, resolve_concat, whole_columns(concat));
  define_prepared_function(
      module, {"str_to_map"}, split_pairs,
      fixed_signature({.parameters = {DataType::array(DataType::array(string))},
                       .result = DataType::map(string, string),
                       .gives_null = true}),
      whole_columns(from_split_pairs));
}

}  // namespace graft::functions
