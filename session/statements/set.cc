#include <optional>
#include <string>
#include <vector>

#include "graft/session/secrets.h"
#include "graft/session/statements/statements.h"

namespace graft::statements {
namespace {

Result settings_result(const std::map<std::string, std::string, std::less<>>& settings) {
  std::vector<std::vector<Value>> rows;
  rows.reserve(settings.size());
  for (const auto& [key, value] : settings) rows.push_back({key, redacted(key, value)});
  return Result::of_rows({{"key", TypeId::string, false}, {"value", TypeId::string, false}}, rows);
}

}  // namespace

// RunSet: sets, shows or resets settings.
GRAFT_RULE_TO(RunSet, Outcome, .mandatory = true) {
  GRAFT_CASE((key, value), SetSetting(key, value), when(value)) {
    context.get<Job>().session().change_settings(
        [&](Settings& settings) { settings.set(key, *value); });
    return settings_result({{key, *value}});
  };
  GRAFT_CASE((key), SetSetting(key, _), when(!key.empty())) {
    return settings_result({{key, context.get<const Settings>().get(key).value_or("<undefined>")}});
  };
  GRAFT_CASE((), SetSetting.where()) {
    return settings_result(context.get<const Settings>().all());
  };
  GRAFT_CASE((key), ResetSetting(key)) {
    context.get<Job>().session().change_settings([&](Settings& settings) {
      if (key.empty()) {
        settings = {};
      } else {
        settings.reset(key);
      }
    });
    return Result{};
  };
}

}  // namespace graft::statements
