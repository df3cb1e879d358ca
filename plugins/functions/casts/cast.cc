// CAST and TRY_CAST: the choice of a kernel, and the casts of nested types.

#include "graft/plugins/functions/casts/cast.h"

#include <vector>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/user_types/casts.h"
#include "graft/plugins/functions/collections/lists.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

enum class OnError : uint8_t { raise, give_null };

KernelPtr bind_any_cast(const Binding& binding, OnError on_error);

KernelPtr bind_part(DataType from, DataType to, const Settings& settings, OnError on_error) {
  const Expr part = InputColumn(0U, from);
  return bind_any_cast({{&part, 1}, to, settings}, on_error);
}

Column run_on(const Kernel& kernel, const Column& column) {
  return flatten(kernel.run({&column, 1}, column->size));
}

KernelPtr bind_struct_cast(DataType from, DataType to, const Settings& settings, OnError on_error) {
  std::vector<KernelPtr> casts;
  for (size_t i = 0; i < from.fields().size(); ++i) {
    casts.push_back(bind_part(from.fields()[i].type, to.fields()[i].type, settings, on_error));
  }
  return column_kernel([to, casts = std::move(casts)](std::span<const Column> records, size_t) {
    auto result = std::make_shared<ColumnData>(*records[0]);
    result->type = to;
    for (size_t i = 0; i < casts.size(); ++i) {
      result->children[i] = run_on(*casts[i], null_where(result->children[i], records));
    }
    return result;
  });
}

KernelPtr bind_list_cast(DataType from, DataType to, const Settings& settings, OnError on_error) {
  KernelPtr cast = bind_part(from.element(), to.element(), settings, on_error);
  return column_kernel([to, cast = std::move(cast)](std::span<const Column> lists, size_t) {
    const Column used = without_unused_elements(lists[0]);
    return with_elements(used, to, run_on(*cast, used->children[0]));
  });
}

KernelPtr bind_user_cast(DataType from, DataType to, const Settings& settings) {
  auto cast = find_user_cast(from, to);
  if (!cast) throw internal_error("A cast of a user-defined type was not checked.");
  const auto step = [&](DataType a, DataType b) {
    return a == b ? nullptr : bind_part(a, b, settings, OnError::raise);
  };
  return column_kernel([cast = *cast, before = step(from, cast->from), after = step(cast->to, to)](
                           std::span<const Column> values, size_t) {
    const Column given = before ? run_on(*before, values[0]) : values[0];
    const Column converted = map_values(given, cast.to, cast.convert);
    return after ? run_on(*after, converted) : converted;
  });
}

KernelPtr bind_any_cast(const Binding& binding, OnError on_error) {
  const DataType from = argument_type(binding, 0);
  const DataType to = binding.result;
  if (from.is(TypeId::null)) return null_kernel(to);
  if (is_user_cast(from, to)) {
    KernelPtr kernel = bind_user_cast(from, to, binding.settings);
    return on_error == OnError::give_null ? try_form(binding, std::move(kernel)) : kernel;
  }
  if (to.is(TypeId::structure)) return bind_struct_cast(from, to, binding.settings, on_error);
  // TRY_CAST makes only the parts that fail NULL. A map's key cannot be, so the map is instead.
  if (to.is(TypeId::map) && on_error == OnError::give_null && cast_can_fail(from.key(), to.key())) {
    return try_form(binding, bind_list_cast(from, to, binding.settings, OnError::raise));
  }
  if (to.is_nested()) return bind_list_cast(from, to, binding.settings, on_error);

  const bool text = from.storage() == Storage::string || to.storage() == Storage::string;
  KernelPtr kernel = text ? bind_text_cast(binding) : bind_number_cast(binding);
  return on_error == OnError::give_null ? try_form(binding, std::move(kernel)) : kernel;
}

// The target type is no argument, so only the Cast and TryCast nodes can use these.
Signature refuse_call(const Arguments& arguments) {
  throw Error("PARSE_SYNTAX_ERROR", fmt::format("Write {}(value AS type).", arguments.function()));
}

}  // namespace

KernelPtr bind_cast(const Binding& binding) { return bind_any_cast(binding, OnError::raise); }

void define_casts(Module& module) {
  define_function(module, {"cast"}, refuse_call, bind_cast);
  define_function(module, {"try_cast"}, refuse_call, [](const Binding& binding) {
    return bind_any_cast(binding, OnError::give_null);
  });
}

}  // namespace graft::functions
