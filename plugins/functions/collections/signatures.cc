#include "graft/plugins/functions/collections/signatures.h"

#include <absl/strings/match.h>

#include "graft/algebra/data/coercion.h"

namespace graft::functions {
namespace {

// For types that have a common one, and so the same shape.
bool mixes_text(DataType a, DataType b) {
  if (a.is(TypeId::null) || b.is(TypeId::null)) return false;
  if (a.storage() == Storage::list) return mixes_text(a.element(), b.element());
  for (size_t i = 0; i < a.fields().size(); ++i) {
    if (mixes_text(a.fields()[i].type, b.fields()[i].type)) return true;
  }
  return a.is(TypeId::string) != b.is(TypeId::string);
}

DataType innermost(DataType type) {
  return type.is(TypeId::array) ? innermost(type.element()) : type;
}

}  // namespace

DataType array_argument(const Arguments& arguments, size_t i) {
  if (!arguments.type(i).is(TypeId::array)) arguments.reject(i, "an array");
  return arguments.type(i);
}

DataType map_argument(const Arguments& arguments, size_t i) {
  if (!arguments.type(i).is(TypeId::map)) arguments.reject(i, "a map");
  return arguments.type(i);
}

DataType array_or_null(const Arguments& arguments, size_t i) {
  return arguments.type(i).is(TypeId::null) ? DataType::array(TypeId::null)
                                            : array_argument(arguments, i);
}

DataType index_argument(const Arguments& arguments, size_t i) {
  const DataType type = arguments.type(i);
  if (type.id() > TypeId::integer) arguments.reject(i, "an INT");
  return arguments.as(i, TypeId::integer);
}

DataType meeting_type(const Arguments& arguments, DataType a, DataType b,
                      std::string_view subclass) {
  const DataType type = common_type(a, b);
  if (!type || mixes_text(a, b)) arguments.reject_all(subclass);
  const bool is_new_decimal = innermost(type).is(TypeId::decimal) && type != a && type != b;
  if (is_new_decimal && !absl::StrContains(arguments.function(), "contains")) {
    arguments.reject_all(subclass);
  }
  return type;
}

DataType comparable(const Arguments& arguments, DataType type) {
  if (!type.is_orderable()) arguments.reject_all("INVALID_ORDERING_TYPE");
  return type;
}

DataType map_key_type(const Arguments& arguments, DataType type) {
  if (!type.is_orderable()) arguments.reject_all("INVALID_MAP_KEY_TYPE");
  return type;
}

}  // namespace graft::functions
