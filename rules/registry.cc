#include "graft/rules/registry.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <fstream>
#include <list>
#include <mutex>
#include <optional>

#include "graft/rules/loader.h"
#include "graft/rules/manifest.h"
#include "graft/rules/placement.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

namespace fs = std::filesystem;

// A module, which may so far be known only by its manifest.
struct Entry {
  std::string name;
  std::vector<std::string> keys;  // sorted
  fs::path library{};
  std::optional<Module> module{};
  bool installed = true;

  bool waits() const { return installed && !module; }
  bool has(const std::string& key) const { return std::ranges::binary_search(keys, key); }
};

std::string step_key(std::string_view name) {
  return std::string(detail::step_prefix).append(name);
}

bool is_claim(std::string_view key) {
  return !key.starts_with(detail::anchor_prefix) &&
         key.substr(0, key.find(':')) != detail::contract_category;
}

Error clash(const std::string& key, const Entry& one, const Entry& other) {
  const size_t colon = key.find(':');
  const std::string category =
      key.starts_with(detail::step_prefix) ? "rule or batch" : key.substr(0, colon);
  const std::string what = "The " + category + " " + key.substr(colon + 1);
  if (&one == &other)
    return {"PLUGIN_NAME_CLASH", what + " is defined twice by module " + one.name + "."};
  const auto [first, second] = std::minmax(one.name, other.name);
  return {"PLUGIN_NAME_CLASH",
          what + " is defined both by module " + first + " and by module " + second + "."};
}

Entry read_manifest(const fs::path& path) {
  std::ifstream file(path);
  if (!file) throw Error("CANNOT_LOAD_PLUGIN", "Cannot read the manifest " + path.string() + ".");
  Entry entry{
      .name = path.stem().string(), .keys = {}, .library = fs::path(path).replace_extension(".so")};
  if (entry.name.starts_with("lib")) entry.name.erase(0, 3);
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) entry.keys.push_back(std::move(line));
  }
  std::ranges::sort(entry.keys);
  entry.installed = fs::exists(entry.library);
  return entry;
}

}  // namespace

class Registry::State {
 public:
  std::mutex mutex;

  bool knows(const fs::path& library) const {
    return std::ranges::any_of(entries_,
                               [&](const Entry& entry) { return entry.library == library; });
  }

  bool is_shipped(std::string_view step) const {
    return has_step(step, [](const Entry& entry) { return !entry.library.empty(); });
  }

  void add(Entry added) {
    if (added.installed) check_claims(added);
    Entry& entry = entries_.emplace_back(std::move(added));
    phases_.clear();
    if (!entry.installed) return;
    claims_.reserve(claims_.size() + entry.keys.size());
    for (const std::string& key : entry.keys) {
      if (is_claim(key)) claims_.emplace(key, Claim{&entry});
    }
    if (entry.module) index_extensions(*entry.module);
  }

  std::shared_ptr<const Extension> extension(const std::string& key) {
    const auto claim = claims_.find(key);
    if (claim == claims_.end()) return nullptr;
    // A load that succeeds leaves the iterator valid.
    return claim->second.owner->module || load(*claim->second.owner) ? claim->second.extension
                                                                     : nullptr;
  }

  std::shared_ptr<const Phase> phase(std::string_view name) {
    const std::string key = manifest_key(detail::phase_category, name);
    if (const auto known = phases_.find(key); known != phases_.end()) return known->second;
    const auto claim = claims_.find(key);
    if (claim == claims_.end()) return nullptr;
    Entry& owner = *claim->second.owner;
    if (!owner.module && !load(owner)) return nullptr;
    const auto definition = std::ranges::find_if(owner.module->phases(), [&](const auto& phase) {
      return manifest_key(detail::phase_category, phase.name) == key;
    });
    auto phase = std::make_shared<const Phase>(assemble(*owner.module, *definition));
    return phases_[key] = std::move(phase);
  }

  std::vector<std::string> names(const std::string& prefix) const {
    std::vector<std::string> found;
    for (const auto& [key, claim] : claims_) {
      if (key.starts_with(prefix)) found.push_back(key.substr(prefix.size()));
    }
    std::ranges::sort(found);
    return found;
  }

 private:
  struct Claim {
    Entry* owner;
    std::shared_ptr<const Extension> extension{};
  };

  void check_claims(const Entry& entry) const {
    if (const auto twice = std::ranges::adjacent_find(entry.keys); twice != entry.keys.end())
      throw clash(*twice, entry, entry);
    for (const std::string& key : entry.keys) {
      if (const auto claim = claims_.find(key); claim != claims_.end())
        throw clash(key, *claim->second.owner, entry);
    }
  }

  void index_extensions(const Module& module) {
    for (const auto& named : module.extensions()) {
      claims_.at(manifest_key(named.category, named.name)).extension = named.extension;
    }
  }

  // False if the library has been deleted since it was discovered.
  bool load(Entry& entry) {
    if (!fs::exists(entry.library)) {
      entry.installed = false;
      absl::erase_if(claims_, [&](const auto& claim) { return claim.second.owner == &entry; });
      return false;
    }
    Module module = load_module(entry.library);
    if (manifest(module) != entry.keys) {
      throw Error("CANNOT_LOAD_PLUGIN",
                  "The module " + entry.library.string() +
                      " does not match the manifest beside it. Build or install it again.");
    }
    index_extensions(entry.module.emplace(std::move(module)));
    return true;
  }

  // Loads the modules with an anchor that passes the test. True if there were any.
  bool load_anchored(detail::NameTest test) {
    const auto passes = [&](std::string_view key) {
      return key.starts_with(detail::anchor_prefix) &&
             test(key.substr(detail::anchor_prefix.size()));
    };
    bool any_loaded = false;
    for (Entry& entry : entries_) {
      if (entry.waits() && std::ranges::any_of(entry.keys, passes)) any_loaded |= load(entry);
    }
    return any_loaded;
  }

  // By name, so that nothing depends on the order in which they arrived.
  std::vector<const Module*> loaded() const {
    std::vector<const Module*> modules;
    for (const Entry& entry : entries_) {
      if (entry.module) modules.push_back(&*entry.module);
    }
    std::ranges::sort(modules, {}, &Module::name);
    return modules;
  }

  bool has_step(std::string_view name, bool (*test)(const Entry&)) const {
    const std::string key = step_key(name);
    return std::ranges::any_of(entries_,
                               [&](const Entry& entry) { return test(entry) && entry.has(key); });
  }

  Phase assemble(const Module& owner, const Module::PhaseDefinition& definition) {
    const std::string contract_key = manifest_key(detail::contract_category, definition.name);
    for (Entry& entry : entries_) {
      if (entry.waits() && entry.has(contract_key)) load(entry);
    }
    // A module with an unknown anchor is loaded too, so that the error does not wait for chance.
    const auto is_unknown = [&](std::string_view name) {
      return !has_step(name, [](const Entry&) { return true; });
    };
    std::optional<detail::Arrangement> arrangement;
    do {
      arrangement.emplace(owner, definition, loaded());
    } while (load_anchored(
        [&](std::string_view name) { return arrangement->holds(name) || is_unknown(name); }));

    const auto modules = loaded();
    detail::check_anchors(modules, [&](std::string_view name) {
      return has_step(name, [](const Entry& entry) { return !entry.module; });
    });
    Phase phase{definition.name, arrangement->in_order([&](std::string_view name) {
                  return has_step(name, [](const Entry& entry) { return !entry.installed; });
                })};
    phase.module = owner.name();
    for (const Module* module : modules) {
      for (const auto& [phase_name, contract] : module->contracts()) {
        if (manifest_key(detail::contract_category, phase_name) == contract_key)
          phase.contracts.push_back(contract);
      }
    }
    return phase;
  }

  std::list<Entry> entries_;
  absl::flat_hash_map<std::string, Claim> claims_;
  absl::flat_hash_map<std::string, std::shared_ptr<const Phase>> phases_;
};

Registry::Registry() : state_(std::make_unique<State>()) {}
Registry::~Registry() = default;

void Registry::discover(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  const std::lock_guard lock(state_->mutex);
  for (const auto& file : fs::directory_iterator(fs::canonical(folder))) {
    if (file.path().extension() != ".manifest") continue;
    Entry entry = read_manifest(file.path());
    if (!state_->knows(entry.library)) state_->add(std::move(entry));
  }
}

void Registry::add(Module module) {
  const std::lock_guard lock(state_->mutex);
  // A later Graft may ship a rule with a name that a plugin has had all along.
  module.qualify_names([&](const std::string& name) { return state_->is_shipped(name); });
  Entry entry{.name = module.name(), .keys = manifest(module)};
  entry.module.emplace(std::move(module));
  state_->add(std::move(entry));
}

std::shared_ptr<const Phase> Registry::phase(std::string_view name) const {
  const std::lock_guard lock(state_->mutex);
  return state_->phase(name);
}

std::shared_ptr<const Phase> Registry::require_phase(std::string_view name) const {
  if (auto found = phase(name)) return found;
  throw Error("PHASE_NOT_FOUND",
              "No installed or loaded module defines the phase " + std::string(name) + ".");
}

std::shared_ptr<const Extension> Registry::find_in(std::string_view category,
                                                   std::string_view name) const {
  const std::string key = manifest_key(category, name);
  const std::lock_guard lock(state_->mutex);
  return state_->extension(key);
}

std::vector<std::string> Registry::names_in(std::string_view category) const {
  const std::lock_guard lock(state_->mutex);
  return state_->names(manifest_key(category, ""));
}

}  // namespace graft
