#pragma once

// Table functions from lambdas, which give a vector of rows. One whose first parameter is a vector
// of records takes a whole table there, in order. The other arguments are constants.
//
//   define_table_lambda(module, "top", [](std::vector<Sale> sales, int n) { ...; return sales; });
//   SELECT * FROM top(TABLE(sales), 3)

#include <utility>

#include "graft/algebra/plans/procedure.h"
#include "graft/session/udf/signature.h"

namespace graft {
namespace udf {

struct TableCode {
  std::string name;
  std::optional<native::RowShape> input;
  Schema parameters;  // after the table
  Schema output;
  // The arguments have the parameters' types.
  std::function<PartitionRun(const std::vector<Value>& arguments, Procedure::Emit emit)> start;
};
void define_table(Module& module, TableCode code);

template <class... P>
auto call_with(const auto& f, const std::vector<Value>& arguments, auto&&... table) {
  static_assert(!(borrows<P> || ...), "a table function takes text as std::string");
  [[maybe_unused]] size_t i = 0;
  const auto call = [&](P... values) { return f(std::move(table)..., std::move(values)...); };
  return std::apply(call, std::tuple<P...>{from_value<P>(arguments[i++])...});
}

template <class Out, class... P>
void define_table(Module& module, std::string name, auto f,
                  std::type_identity<std::tuple<P...>> /*parameters*/) {
  const auto start = [f](const std::vector<Value>& arguments, const Procedure::Emit& emit) {
    return PartitionRun{[](const Batch&) {},
                        [=] { native::write_rows(call_with<P...>(f, arguments), emit); }};
  };
  define_table(module, {std::move(name), std::nullopt, fields_of<P...>(),
                        native::shape_of<Out>().schema, start});
}

template <class Out, native::Record In, class... P>
void define_table(Module& module, std::string name, auto f,
                  std::type_identity<std::tuple<std::vector<In>, P...>> /*parameters*/) {
  const auto start = [f](const std::vector<Value>& arguments, const Procedure::Emit& emit) {
    const auto table = std::make_shared<std::vector<In>>();
    return PartitionRun{[table](const Batch& batch) {
                          std::ranges::move(native::read_rows<In>(batch),
                                            std::back_inserter(*table));
                        },
                        [=] { native::write_rows(call_with<P...>(f, arguments, *table), emit); }};
  };
  define_table(module, {std::move(name), native::shape_of<In>(), fields_of<P...>(),
                        native::shape_of<Out>().schema, start});
}

}  // namespace udf

template <class F>
void define_table_lambda(Module& module, std::string name, F f) {
  using Deduced = udf::SignatureOf<F>;
  udf::define_table<typename Deduced::Result::value_type>(
      module, std::move(name), std::move(f), std::type_identity<typename Deduced::Arguments>());
}

}  // namespace graft
