#pragma once

// Works out where the rules and batches that modules place end up. For the Registry.

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/rules/module.h"
#include "graft/rules/phase.h"

namespace graft::detail {

class Ordering;

// The anchor of an empty placement, and a second name of the default batch.
inline constexpr std::string_view default_batch = "(default batch)";

// A rule or a batch that a module places.
struct Request {
  const Module* module;
  const Placement* placement;
  const Rule* rule = nullptr;
  const RuleBatch* batch = nullptr;

  const std::string& name() const { return rule ? rule->name() : batch->name; }
  // The name that decides its phase and, for a rule, its batches.
  std::string_view anchor() const;
  // The names that it brings along.
  std::vector<std::string_view> names() const;
};

// Sorted by name, whatever the order of the modules.
std::vector<Request> requests_of(std::span<const Module* const> modules);

// The names in a module's own phases.
std::vector<std::string_view> names_in_phases(const Module& module);

using NameTest = absl::FunctionRef<bool(std::string_view)>;

// Throws if a request uses an unknown name, or hangs from no phase because of a cycle. `elsewhere`
// is true for the names of modules other than these.
void check_anchors(std::span<const Module* const> modules, NameTest elsewhere);

// One phase, with all that some modules place in it.
class Arrangement {
 public:
  Arrangement(const Module& owner, const Module::PhaseDefinition& phase,
              std::span<const Module* const> modules);

  bool holds(std::string_view name) const { return !find(name).empty(); }

  // Throws if a placement cannot be met. A second name that is `uninstalled` asks for nothing.
  std::vector<Phase::Batch> in_order(NameTest uninstalled) const;

 private:
  // A batch, and what has been placed in it.
  struct Group {
    Phase::Batch batch;
    bool is_default = false;
    const Request* request = nullptr;  // what put it here, unless the phase did
    std::vector<const Request*> joined{};

    bool is_named(std::string_view name) const;
    bool has_rule(std::string_view name) const;
  };

  void add_group(const RuleBatch& batch, const Module& module, const Request* request);
  bool attach(const Request& request);
  bool is_rule(std::string_view name) const;
  // The groups with a rule of that name or, failing that, the batches of that name.
  std::vector<size_t> find(std::string_view name) const;
  std::vector<size_t> groups_where(absl::FunctionRef<bool(const Group&)> test) const;
  void constrain(const Request& request, std::string_view other, bool is_after,
                 Ordering& order) const;
  static Phase::Batch with_joined_rules(const Group& group);

  const Module::PhaseDefinition& phase_;
  std::vector<Request> requests_;
  std::vector<Group> groups_;
};

}  // namespace graft::detail
