#pragma once

// A class with a UserType as a type of SQL: its name, and a function of that name that makes one.
//
//   GRAFT_PLUGIN(module) { define_type<Point>(module); }

#include "graft/session/udf/scalar.h"

namespace graft {
namespace udf {

// `fields` are those of the record that it is stored as, if it is.
void define_type(Module& module, DataType type, Schema fields);

}  // namespace udf

// The function takes the stored record's fields; for any other storage, the text if the type
// parses, or else the stored value.
template <HasUserType T>
void define_type(Module& module) {
  using Stored = typename Native<T>::Stored;
  Schema fields;
  if constexpr (native::Record<Stored>) fields = Native<Stored>::schema();
  udf::define_type(module, sql_type<T>(), std::move(fields));
}

}  // namespace graft
