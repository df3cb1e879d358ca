#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graft/rules/registry.h"
#include "graft/session/trace/miss.h"

namespace graft {

// What became of one rule in one query.
struct Verdict {
  struct Hit {
    std::string batch;
    Case::Source source;
    std::string before;
    std::string after;  // empty if the rule's value holds no tree
  };

  std::string rule;
  std::string module;
  std::string phase;
  std::string summary;
  std::vector<Hit> hits{};
  std::vector<Miss> misses{};  // if there are no hits: the nearest few, the nearest first
};
std::string to_string(const Verdict& verdict);

// Watches one rule, to say where it fired or why it did not.
//
//   Why why(session.registry(), "MergeFilters");
//   session.query(sql, &why).physical();
//   for (const Verdict& verdict : why.verdicts()) std::cout << to_string(verdict);
//
// It runs the rule's guards, and sometimes its bodies, more often than the query would.
class Why : public Tracer {
 public:
  // Throws RULE_NOT_FOUND. `next` hears all that this does, apart from those extra runs.
  Why(const Registry& registry, std::string_view rule, Tracer* next = nullptr);
  ~Why() override;

  // More than one where a plugin's rule has the name of a built-in one.
  std::vector<Verdict> verdicts() const;

  void began(const Attempt& attempt) override;
  void fired(const Attempt& attempt, const Case& which, const Tree& before,
             const Tree& after) override;
  void ended(const Attempt& attempt, const Tree& result) noexcept override;

 private:
  class Watch;
  void tell(absl::FunctionRef<void(Watch&)> event);

  std::vector<std::unique_ptr<Watch>> watches_;
  Tracer* next_;
  bool probing_ = false;
};

}  // namespace graft
