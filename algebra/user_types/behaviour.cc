#include "graft/algebra/user_types/behaviour.h"

#include <absl/base/no_destructor.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "graft/algebra/plans/procedure.h"

namespace graft {
namespace {

struct KnownTypes {
  std::shared_mutex mutex;
  absl::node_hash_map<DataType, TypeBehaviour> behaviours;
  absl::flat_hash_set<DataType> expecting_keys;
  std::atomic<bool> any = false;
};

KnownTypes& known() {
  static absl::NoDestructor<KnownTypes> types;
  return *types;
}

ColumnMap guarded(DataType type, ColumnMap map) {
  return [type, map = std::move(map)](const Column& values) {
    return as_user_code(type.user_name(), [&] { return map(values); });
  };
}

}  // namespace

Column map_values(const Column& column, DataType result, const ColumnMap& map) {
  if (!column->nulls && column->size > 0) return map(flatten(column));
  std::vector<uint32_t> present;
  std::vector<uint32_t> sources(column->size);  // 0 for NULL, then the results
  for (uint32_t row = 0; row < column->size; ++row) {
    if (column->is_null(row)) continue;
    present.push_back(row);
    sources[row] = static_cast<uint32_t>(present.size());
  }
  if (present.empty()) return flatten(repeat(Value::null(result), column->size));
  const std::array pieces = {repeat(Value::null(result), 1),
                             map(flatten(column, {present.data(), present.size()}))};
  return flatten(concatenate(pieces), {sources.data(), sources.size()});
}

void define_behaviour(DataType type, TypeBehaviour behaviour) {
  if (behaviour.key) {
    if (!behaviour.key_type.is_orderable()) {
      throw Error("INVALID_USER_TYPE.KEY",
                  fmt::format("The key of {} is {}, which cannot be compared.", to_sql(type),
                              to_sql(behaviour.key_type)));
    }
    behaviour.key = guarded(type, std::move(behaviour.key));
  }
  behaviour.casts = [type, unguarded = std::move(behaviour.casts)] {
    std::vector<UserCast> casts = unguarded();
    for (UserCast& cast : casts) cast.convert = guarded(type, std::move(cast.convert));
    return casts;
  };

  const std::unique_lock lock(known().mutex);
  if (known().behaviours.try_emplace(type, behaviour).first->second.owner != behaviour.owner) {
    throw Error("INVALID_USER_TYPE.NAME",
                fmt::format("Two classes are the type {}, stored as {}. Rename one.", to_sql(type),
                            to_sql(type.without_name())));
  }
  known().any = true;
}

const TypeBehaviour* behaviour_of(DataType type) {
  if (type.user_name().empty() || !any_user_types()) return nullptr;
  const std::shared_lock lock(known().mutex);
  const auto found = known().behaviours.find(type);
  return found == known().behaviours.end() ? nullptr : &found->second;
}

void expect_key(DataType type) {
  const std::unique_lock lock(known().mutex);
  known().expecting_keys.insert(type);
  known().any = true;
}

bool has_key(DataType type) {
  if (type.user_name().empty()) return false;
  if (const TypeBehaviour* behaviour = behaviour_of(type)) return behaviour->key != nullptr;
  const std::shared_lock lock(known().mutex);
  return known().expecting_keys.contains(type);
}

bool any_user_types() { return known().any; }

}  // namespace graft
