#pragma once

// Lambdas as the functions of one session.

#include "graft/session/frame/functions.h"
#include "graft/session/session.h"
#include "graft/session/udf/aggregate.h"
#include "graft/session/udf/scalar.h"
#include "graft/session/udf/table.h"
#include "graft/session/udf/type.h"

namespace graft {
namespace udf {

// What calls the function on Cols. Text names a column in every place.
inline auto caller(std::string name) {
  return [name = std::move(name)](const auto&... arguments) {
    return fn::Named{name, fn::Named::all}(arguments...);
  };
}

}  // namespace udf

template <class F, class... Purities>
auto Session::register_function(const std::string& name, F f, Purities... purity) {
  Module module("function " + name);
  define_lambda(module, name, std::move(f), purity...);
  add(std::move(module));
  return udf::caller(name);
}

template <class State, class Update, class Merge, class Finish>
auto Session::register_aggregate(const std::string& name, State empty, Update update, Merge merge,
                                 Finish finish) {
  Module module("function " + name);
  define_lambda_aggregate(module, name, std::move(empty), update, merge, finish);
  add(std::move(module));
  return udf::caller(name);
}

template <class T>
auto Session::register_type() {
  const std::string name = UserType<T>::name;
  Module module("type " + name);
  define_type<T>(module);
  add(std::move(module));
  return udf::caller(name);
}

template <class F>
void Session::register_table_function(const std::string& name, F f) {
  Module module("table function " + name);
  define_table_lambda(module, name, std::move(f));
  add(std::move(module));
}

}  // namespace graft
