#include "graft/session/udf/type.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <array>

#include "graft/algebra/user_types/casts.h"

namespace graft::udf {
namespace {

// The parser reads these as its own types, before it asks the registry.
constexpr std::array<std::string_view, 34> built_in_names = {
    "array",   "bigint",  "binary",   "boolean",   "byte",          "char",          "character",
    "date",    "dec",     "decimal",  "double",    "float",         "geography",     "geometry",
    "int",     "integer", "interval", "long",      "map",           "numeric",       "real",
    "short",   "string",  "smallint", "timestamp", "timestamp_ltz", "timestamp_ntz", "time",
    "tinyint", "struct",  "union",    "varchar",   "variant",       "void"};

void check_name(std::string_view name) {
  const auto in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const auto is_it = [&](std::string_view taken) { return absl::EqualsIgnoreCase(taken, name); };
  if (absl::ascii_isalpha(name[0]) && std::ranges::all_of(name, in_word) &&
      std::ranges::none_of(built_in_names, is_it)) {
    return;
  }
  throw Error(
      "INVALID_USER_TYPE.NAME",
      fmt::format("`{}` cannot name a type: it must be one word, and not a built-in type's.",
                  name));
}

}  // namespace

void define_type(Module& module, DataType type, Schema fields) {
  const std::string name(type.user_name());
  check_name(name);
  module.provide(name, std::make_shared<NamedType>(type));

  const bool from_fields = !fields.empty();
  const bool from_text = !from_fields && behaviour_of(type)->parses;
  const DataType from = from_text ? TypeId::string : type.without_name();
  if (!from_fields) fields = {{"", from, false}};
  const auto cast = find_user_cast(from, type);
  if (!cast) throw internal_error("A user-defined type has no cast from its storage.");
  define_scalar(module, {name, std::move(fields), {"", type, false}},
                [=, make = cast->convert](std::span<const Column> arguments, size_t rows) {
                  if (!from_fields) return make(arguments[0]);
                  auto record = new_column(from, rows);
                  record->children.assign(arguments.begin(), arguments.end());
                  return make(record);
                });
}

}  // namespace graft::udf
