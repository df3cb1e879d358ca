#include "graft/plugins/parquet/read/schemas.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "graft/algebra/data/coercion.h"
#include "graft/trees/error.h"

namespace graft::parquet_source {
namespace {

// For each of `fields`, the place among `others` of the one with its name. Letter case counts only
// where it tells two apart.
template <class Fields, class Others>
std::vector<std::optional<size_t>> match_names(const Fields& fields, const Others& others) {
  std::vector<std::optional<size_t>> places(fields.size());
  std::vector<bool> is_taken(others.size());
  for (const bool folds : {false, true}) {
    if (std::ranges::all_of(places, [](const auto& place) { return place.has_value(); })) break;
    const auto key = [&](const std::string& name) {
      return folds ? absl::AsciiStrToLower(name) : name;
    };
    absl::flat_hash_map<std::string, size_t> by_name;
    for (size_t i = 0; i < others.size(); ++i) {
      if (!is_taken[i]) by_name.emplace(key(others[i].name), i);
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      const auto found = by_name.find(key(fields[i].name));
      if (places[i] || found == by_name.end()) continue;
      is_taken[*(places[i] = found->second)] = true;
    }
  }
  return places;
}

// Whether every value of one scalar type is a value of another.
bool widens(DataType from, DataType to) {
  if (from == to) return true;
  if (to.is_integral()) return from.is_integral() && from.id() <= to.id();
  if (to.is(TypeId::decimal) && (from.is_integral() || from.is(TypeId::decimal))) {
    const DataType digits = as_decimal(from);
    return to.scale() >= digits.scale() &&
           to.precision() - to.scale() >= digits.precision() - digits.scale();
  }
  if (to.is(TypeId::float64)) {
    return from.is(TypeId::float32) || (from.is_integral() && !from.is(TypeId::bigint));
  }
  return from.is(TypeId::date) && to.is(TypeId::timestamp_ntz);
}

// Beyond widening, a table may give a meaning to plain bytes and integers.
bool reads_as(DataType stored, DataType wanted) {
  if (stored.storage() == Storage::string) return wanted.storage() == Storage::string;
  if (wanted.is(TypeId::year_month_interval)) return stored.is(TypeId::integer);
  if (wanted.is(TypeId::day_time_interval)) {
    return stored.is(TypeId::bigint) || stored.is(TypeId::day_time_interval);
  }
  return widens(stored, wanted.without_name());
}

Error illegal_type(std::string_view name, std::string_view path) {
  return {"PARQUET_TYPE_ILLEGAL",
          fmt::format("The column `{}` of {} has a type that SQL lacks. To read the others, list "
                      "them: CREATE TEMPORARY VIEW v (...) USING parquet.",
                      name, path)};
}

class Merger {
 public:
  Merger(std::string_view path, bool may_add) : path_(path), may_add_(may_add) {}

  void merge_fields(Schema& merged, std::span<const Field> added, const std::string& prefix) const {
    std::vector<bool> is_shared(merged.size());
    const auto places = match_names(added, merged);
    for (size_t i = 0; i < added.size(); ++i) {
      if (!places[i]) {
        check_may_differ(prefix + added[i].name);
        merged.push_back({added[i].name, added[i].type});
        continue;
      }
      Field& field = merged[*places[i]];
      is_shared[*places[i]] = true;
      field.type = merge(field.type, added[i].type, prefix + field.name);
      field.nullable |= added[i].nullable;
    }
    for (size_t i = 0; i < is_shared.size(); ++i) {
      if (is_shared[i]) continue;
      check_may_differ(prefix + merged[i].name);
      merged[i].nullable = true;
    }
  }

 private:
  void check_may_differ(const std::string& name) const {
    if (may_add_) return;
    throw Error("CANNOT_MERGE_SCHEMAS",
                fmt::format("{} and the files before it differ in having the column `{}`. Leave "
                            "`mergeSchema` on, or list the columns to read.",
                            path_, name));
  }

  DataType merge(DataType a, DataType b, const std::string& name) const {
    // A writer that infers types gives VOID to a column that has no values in its file.
    if (a == b || b.is(TypeId::null)) return a;
    if (a.is(TypeId::null)) return b;
    // Files by other programs lack the name of a user-defined type.
    if (a.without_name() == b) return a;
    if (b.without_name() == a) return b;
    if (a.user_name().empty() && b.user_name().empty()) {
      if (const DataType merged = merge_unnamed(a, b, name)) return merged;
    }
    throw Error("CANNOT_MERGE_SCHEMAS",
                fmt::format("The column `{}` is {} in {}, but {} in the files before it.", name,
                            to_sql(b), path_, to_sql(a)));
  }

  DataType merge_unnamed(DataType a, DataType b, const std::string& name) const {
    if (!a.is_nested() && !b.is_nested()) {
      for (const DataType wider : {a, b, common_type(a, b)}) {
        if (wider && widens(a, wider) && widens(b, wider)) return wider;
      }
      return a.is_interval() && a.id() == b.id() ? common_type(a, b) : DataType();
    }
    if (a.id() != b.id()) return {};
    if (a.is(TypeId::array)) return DataType::array(merge(a.element(), b.element(), name));
    if (a.is(TypeId::map)) {
      return DataType::map(merge(a.key(), b.key(), name), merge(a.value(), b.value(), name));
    }
    Schema fields(a.fields().begin(), a.fields().end());
    merge_fields(fields, b.fields(), name + ".");
    return DataType::structure(std::move(fields));
  }

  std::string_view path_;
  bool may_add_;
};

std::vector<Binding> bind_fields(std::span<const Field> wanted,
                                 const std::vector<StoredField>& stored, const std::string& prefix,
                                 std::string_view path);

Binding bind_field(DataType wanted, const StoredField& stored, const std::string& name,
                   std::string_view path) {
  if (stored.kind == TypeId::null) return {wanted, nullptr};
  if (stored.parts.empty()) {
    if (!stored.type) throw illegal_type(name, path);
    if (reads_as(stored.type, wanted)) return {wanted, &stored};
  } else if (stored.kind == wanted.id()) {
    if (stored.kind == TypeId::structure) {
      return {wanted, &stored, bind_fields(wanted.fields(), stored.parts, name + ".", path)};
    }
    return {wanted, &stored, {bind_field(wanted.element(), stored.parts[0], name, path)}};
  }
  throw Error("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
              fmt::format("The column `{}` is {} in {}, but {} in the table.", name,
                          stored.type ? to_sql(stored.type) : "nested", path, to_sql(wanted)));
}

std::vector<Binding> bind_fields(std::span<const Field> wanted,
                                 const std::vector<StoredField>& stored, const std::string& prefix,
                                 std::string_view path) {
  std::vector<Binding> bindings;
  const auto places = match_names(wanted, stored);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto& [name, type, nullable] = wanted[i];
    bindings.push_back(places[i] ? bind_field(type, stored[*places[i]], prefix + name, path)
                                 : Binding{type, nullptr});
  }
  return bindings;
}

}  // namespace

void merge_schema(const Footer& footer, std::string_view path, bool may_add, Schema& merged) {
  if (footer.schema == merged) return;
  for (const Field& column : footer.schema) {
    if (!column.type) throw illegal_type(column.name, path);
  }
  if (merged.empty()) {
    merged = footer.schema;
  } else {
    Merger(path, may_add).merge_fields(merged, footer.schema, "");
  }
}

std::vector<Binding> bind_schema(const Schema& wanted, const Footer& footer,
                                 std::string_view path) {
  return bind_fields(wanted, footer.columns, "", path);
}

}  // namespace graft::parquet_source
