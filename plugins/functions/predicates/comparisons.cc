// The comparison operators, NOT, greatest and least.

#include <compare>
#include <type_traits>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/algebra/user_types/keys.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/predicates/order.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

enum class Test : uint8_t { equal, less, less_or_equal, greater, greater_or_equal };

template <Test Wanted, class T>
struct Compare {
  using Operand = std::conditional_t<std::is_same_v<T, StringRef>, const T&, T>;

  Status operator()(bool& out, Operand a, Operand b) const {
    if constexpr (Wanted == Test::equal) out = sql_equal(a, b);
    if constexpr (Wanted == Test::less) out = sql_less(a, b);
    if constexpr (Wanted == Test::less_or_equal) out = !sql_less(b, a);
    if constexpr (Wanted == Test::greater) out = sql_less(b, a);
    if constexpr (Wanted == Test::greater_or_equal) out = !sql_less(a, b);
    return Status::ok;
  }
};

struct LogicalNot {
  Status operator()(bool& out, bool x) const {
    out = !x;
    return Status::ok;
  }
};

namespace {

Signature resolve_comparison(const Arguments& arguments) {
  arguments.expect_count(2);
  arguments.as_orderable(0);
  arguments.as_orderable(1);
  const DataType type = common_type(arguments.type(0), arguments.type(1));
  if (!type) arguments.reject_all("BINARY_OP_DIFF_TYPES");
  return {.parameters = {type, type}, .result = TypeId::boolean, .can_fail = false};
}

template <Test Wanted>
KernelPtr bind_comparison(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  if (!type.is_nested()) {
    return with_slot_type(type.storage(),
                          [&]<class T>(T) { return kernel_of<Compare<Wanted, T>>(binding); });
  }
  return builder_kernel(binding, Nulls::give_null, [](ColumnBuilder& out, auto sides, size_t row) {
    const std::weak_ordering order = compare_rows(*sides[0], row, *sides[1], row);
    bool holds = false;
    Compare<Wanted, int>{}(holds, std::is_gt(order) - std::is_lt(order), 0);
    out.append_slot(&holds);
  });
}

Signature resolve_extreme(const Arguments& arguments) {
  arguments.expect_count(2, Arguments::any_number);
  const DataType type = arguments.common();
  bool never_null = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments.as_orderable(i);
    // Unlike an operator, these do not read a string as a number or a date.
    if (arguments.type(i).is(TypeId::string) && !type.is(TypeId::string)) {
      arguments.reject_all("DATA_DIFF_TYPES");
    }
    never_null |= !nullable(arguments[i]);
  }
  return {.parameters = std::vector(arguments.size(), type),
          .result = type,
          .strict = false,
          .never_null = never_null,
          .can_fail = false};
}

// NULLs are passed over.
template <Test Better>
KernelPtr bind_extreme(const Binding& binding) {
  const Expr key = InputColumn(0U, key_type(binding.result));
  const std::array<Expr, 2> pair = {key, key};
  KernelPtr beats = bind_comparison<Better>({pair, TypeId::boolean, binding.settings});
  return column_kernel([beats = std::move(beats)](std::span<const Column> values, size_t rows) {
    Column best = values[0];
    std::vector<uint32_t> chosen(rows);
    for (const Column& next : values.subspan(1)) {
      const std::array<Column, 2> sides = {next, best};
      const std::array<Column, 2> keys = {key_column(next), key_column(best)};
      const Column wins = flatten(beats->run(keys, rows));
      for (size_t row = 0; row < rows; ++row) {
        const bool replace = wins->is_null(row) ? best->is_null(row) : wins->slots<bool>()[row];
        chosen[row] = static_cast<uint32_t>(replace ? row : rows + row);
      }
      best = flatten(concatenate(sides), {chosen.data(), rows});
    }
    return best;
  });
}

}  // namespace

void define_comparisons(Module& module) {
  define_function(module, {"=", "=="}, resolve_comparison, bind_comparison<Test::equal>);
  define_function(module, {"<"}, resolve_comparison, bind_comparison<Test::less>);
  define_function(module, {"<="}, resolve_comparison, bind_comparison<Test::less_or_equal>);
  define_function(module, {">"}, resolve_comparison, bind_comparison<Test::greater>);
  define_function(module, {">="}, resolve_comparison, bind_comparison<Test::greater_or_equal>);
  define_function<LogicalNot>(module, {"not"}, {TypeId::boolean}, TypeId::boolean);
  define_function(module, {"greatest"}, resolve_extreme, bind_extreme<Test::greater>);
  define_function(module, {"least"}, resolve_extreme, bind_extreme<Test::less>);
}

}  // namespace graft::functions
