#pragma once

#include <absl/base/config.h>
#include <absl/functional/function_ref.h>

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/rules/batch.h"
#include "graft/rules/rule.h"

namespace graft {

// Anything but a rule that a module can offer by name: a function, a data source, a parser. An
// interface derives from it and names its category: `static constexpr auto category = "function";`
class Extension {
 public:
  virtual ~Extension() = default;
};

// What one plugin offers, as its GRAFT_PLUGIN block declares it. A program can also fill one in and
// hand it to Registry::add.
class Module {
 public:
  explicit Module(std::string name) : name_(std::move(name)) {}
  const std::string& name() const { return name_; }

  // Adds a rule; without a placement, to the end of the default batch.
  void rule(Rule rule, Placement placement = {}) {
    rules_.push_back({std::move(rule), std::move(placement)});
  }
  void batch(RuleBatch batch, Placement placement) {
    batches_.push_back({std::move(batch), std::move(placement)});
  }
  // Defines a phase by its batches, in order. Other modules place theirs among them.
  void phase(std::string_view name, std::vector<RuleBatch> batches) {
    phases_.push_back({std::string(name), std::move(batches)});
  }
  void contract(std::string_view phase, Contract contract) {
    contracts_.push_back({std::string(phase), std::move(contract)});
  }
  // Names ignore letter case.
  template <std::derived_from<Extension> T>
  void provide(std::string_view name, std::shared_ptr<T> extension) {
    extensions_.push_back({T::category, std::string(name), std::move(extension)});
  }

  // Puts the module's name before those of its placed rules and batches that are `taken`.
  void qualify_names(absl::FunctionRef<bool(const std::string&)> taken);

  struct PlacedRule {
    Rule rule;
    Placement placement;
  };
  struct PlacedBatch {
    RuleBatch batch;
    Placement placement;
  };
  struct PhaseDefinition {
    std::string name;
    std::vector<RuleBatch> batches;
  };
  struct PhaseContract {
    std::string phase;
    Contract contract;
  };
  struct NamedExtension {
    std::string category;
    std::string name;
    std::shared_ptr<const Extension> extension;
  };
  const std::vector<PlacedRule>& rules() const { return rules_; }
  const std::vector<PlacedBatch>& batches() const { return batches_; }
  const std::vector<PhaseDefinition>& phases() const { return phases_; }
  const std::vector<PhaseContract>& contracts() const { return contracts_; }
  const std::vector<NamedExtension>& extensions() const { return extensions_; }

 private:
  std::string name_;
  std::vector<PlacedRule> rules_;
  std::vector<PlacedBatch> batches_;
  std::vector<PhaseDefinition> phases_;
  std::vector<PhaseContract> contracts_;
  std::vector<NamedExtension> extensions_;
};

// What a module's one C entry point returns. This layout never changes, so that any mismatch can be
// reported before C++ objects cross the boundary.
struct ModuleEntry {
  int abi_version;
  const char* standard_library;
  long abseil_version;
  void (*declare)(Module&);
};

// Rises with every change to a public header that a built module would notice.
inline constexpr int abi_version = 2;

#if defined(_LIBCPP_ABI_VERSION)
inline constexpr const char* standard_library = "libc++ ABI " GRAFT_PP_TEXT(_LIBCPP_ABI_VERSION);
#elif defined(_GLIBCXX_DEBUG)
inline constexpr const char* standard_library = "libstdc++ in debug mode";
#else
inline constexpr const char* standard_library =
    "libstdc++ with _GLIBCXX_USE_CXX11_ABI=" GRAFT_PP_TEXT(_GLIBCXX_USE_CXX11_ABI);
#endif

#ifdef ABSL_LTS_RELEASE_VERSION
inline constexpr long abseil_version = ABSL_LTS_RELEASE_VERSION;
#else
inline constexpr long abseil_version = 0;
#endif

}  // namespace graft

// The entry point of a shared module: GRAFT_PLUGIN(module) { module.rule(MergeFilters()); }
#define GRAFT_PLUGIN(module)                                                                     \
  static void graft_declare_module(::graft::Module&);                                            \
  extern "C" __attribute__((visibility("default"))) const ::graft::ModuleEntry* graft_module() { \
    static constexpr ::graft::ModuleEntry entry{::graft::abi_version, ::graft::standard_library, \
                                                ::graft::abseil_version, graft_declare_module};  \
    return &entry;                                                                               \
  }                                                                                              \
  static void graft_declare_module(::graft::Module& module)
