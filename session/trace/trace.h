#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "graft/rules/phase.h"
#include "graft/trees/diff.h"

namespace graft {

// Records what the rules do to a query. What it has heard stays good after an error.
//
//   Trace trace;
//   session.query("SELECT 1 + 2", &trace).optimized();
//   std::cout << to_string(trace);
class Trace : public Tracer {
 public:
  // One rule in one batch.
  struct Tally {
    std::string phase;
    std::string batch;
    std::string rule;
    std::string module;
    bool guest = false;  // it comes from another module than its phase
    size_t attempts = 0;
    size_t hits = 0;
    std::chrono::nanoseconds time{};  // without that of the rules that it ran
  };
  // One rule's turn on a whole tree, in which it fired.
  struct Pass {
    Tree before;
    Tree after{};  // absent if it failed
  };
  struct Firing {
    size_t tally;
    std::optional<size_t> pass;  // absent for an answer to a question about one node
    Case::Source source;
    Tree before;
    Tree after;  // absent if an answer holds no tree
  };

  // Built-in rules answer questions by the hundred as they resolve names and offer strategies.
  // Those answers are counted, and kept only under `all`. A plugin's are always kept.
  enum class Answers : uint8_t { of_plugins, all };
  explicit Trace(Answers answers = Answers::of_plugins) : answers_(answers) {}

  const std::vector<Firing>& firings() const { return firings_; }
  const std::vector<Pass>& passes() const { return passes_; }
  const std::vector<Tally>& tallies() const { return tallies_; }
  // The slowest first.
  std::vector<Tally> tallies_by_time() const;
  size_t answers_left_out() const { return answers_left_out_; }

  void began(const Attempt& attempt) override;
  void fired(const Attempt& attempt, const Case& which, const Tree& before,
             const Tree& after) override;
  void ended(const Attempt& attempt, const Tree& result) noexcept override;

 private:
  using Clock = std::chrono::steady_clock;
  struct Turn {
    size_t tally;
    std::vector<size_t> firings{};
  };

  // Gives the time since the last call to the rule that is running.
  void charge();
  void drop(const std::vector<size_t>& firings);

  Answers answers_;
  std::vector<Tally> tallies_;
  absl::flat_hash_map<std::string, size_t> tally_of_;
  std::vector<Pass> passes_;
  std::vector<Firing> firings_;
  size_t answers_left_out_ = 0;
  std::vector<Turn> turns_;  // under way
  Clock::time_point since_;
};

// A rule that doubles a shared subtree in each round soon makes a tree that no page could hold.
bool is_printable(const Tree& tree);

// A firing's diff, as it is shown: an expression is one line, and a run of kept lines is cut short.
std::vector<DiffLine> shown_diff(const Trace::Firing& firing);

// Each firing as a diff, and then the table of rules.
std::string to_string(const Trace& trace);

}  // namespace graft
