#pragma once

#include <absl/time/time.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/trees/field.h"

namespace graft {

GRAFT_ENUM(CodegenMode, automatic, always, never);

// A session's settings, under Spark's names where Spark has one. Plugins may keep their own here.
class Settings {
 public:
  // The time zone starts as the machine's.
  Settings();

  // Throws for a bad value, an unknown `graft.` key, or a setting that would change answers and is
  // not implemented.
  void set(std::string_view key, std::string_view value);
  void reset(std::string_view key);
  // The value that was set, else the default, if the key has one.
  std::optional<std::string> get(std::string_view key) const;
  // Those that were set.
  const std::map<std::string, std::string, std::less<>>& all() const { return values_; }

  // spark.sql.session.timeZone
  absl::TimeZone time_zone() const { return time_zone_; }
  // spark.sql.optimizer.excludedRules
  const std::vector<std::string>& excluded_rules() const { return excluded_rules_; }
  // graft.codegen: auto, always or never
  CodegenMode codegen() const { return codegen_; }
  // graft.validate: check the contracts after every rule
  bool validate() const { return validate_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
  absl::TimeZone time_zone_;
  std::vector<std::string> excluded_rules_;
  CodegenMode codegen_ = CodegenMode::automatic;
  bool validate_ = false;
};

}  // namespace graft
