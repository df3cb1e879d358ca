// sort_maps, which GROUP BY applies to a key that holds maps, so that equal keys have equal bytes.

#include <algorithm>
#include <vector>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {
namespace {

Value with_sorted_maps(const Value& value) {
  if (value.is_null() || !value.type().is_nested() || value.type().is_orderable()) return value;
  std::vector<Value> parts = value.parts();
  for (Value& part : parts) part = with_sorted_maps(part);
  if (value.type().is(TypeId::map)) {
    std::ranges::sort(parts, [](const Value& a, const Value& b) {
      return std::is_lt(compare(a.parts()[0], b.parts()[0]));
    });
  }
  return Value::of_parts(value.type(), std::move(parts));
}

}  // namespace

void define_map_groups(Module& module) {
  const auto resolve = [](const Arguments& arguments) {
    arguments.expect_count(1);
    return Signature{
        .parameters = arguments.types(), .result = arguments.type(0), .can_fail = false};
  };
  define_function(module, {"sort_maps"}, resolve, [](const Binding& binding) {
    return builder_kernel(binding, Nulls::give_null, [](ColumnBuilder& out, auto keys, size_t row) {
      out.append(with_sorted_maps(value_at(keys[0], row)));
    });
  });
}

}  // namespace graft::functions
