#include "graft/session/trace/trace.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace graft {

std::vector<Trace::Tally> Trace::tallies_by_time() const {
  std::vector<Tally> sorted = tallies_;
  std::ranges::stable_sort(sorted, std::greater(), &Tally::time);
  return sorted;
}

void Trace::charge() {
  const auto now = Clock::now();
  if (!turns_.empty()) tallies_[turns_.back().tally].time += now - since_;
  since_ = now;
}

void Trace::began(const Attempt& attempt) {
  charge();
  const auto& [phase, batch, step, tree, context] = attempt;
  const auto [entry, added] = tally_of_.try_emplace(
      absl::StrCat(phase.name, "\n", batch.name, "\n", step.rule.name()), tallies_.size());
  if (added) {
    tallies_.push_back(
        {phase.name, batch.name, step.rule.name(), step.module, step.module != phase.module});
  }
  ++tallies_[entry->second].attempts;
  turns_.push_back({entry->second});
  since_ = Clock::now();
}

void Trace::fired(const Attempt& /*attempt*/, const Case& which, const Tree& before,
                  const Tree& after) {
  Turn& turn = turns_.back();
  ++tallies_[turn.tally].hits;
  turn.firings.push_back(firings_.size());
  firings_.push_back({turn.tally, std::nullopt, which.source(), before, after});
}

// An on-demand batch may also be run as a pass, and only the result tells which this was.
void Trace::ended(const Attempt& attempt, const Tree& result) noexcept {
  charge();
  const Turn turn = std::move(turns_.back());
  turns_.pop_back();
  if (turn.firings.empty()) return;
  if (result || attempt.batch.strategy != Strategy::on_demand) {
    for (const size_t firing : turn.firings) firings_[firing].pass = passes_.size();
    passes_.push_back({attempt.tree, result});
  } else if (answers_ == Answers::of_plugins && !tallies_[turn.tally].guest) {
    drop(turn.firings);
  }
}

// The firings of the turns that are still under way came earlier, so they keep their places.
void Trace::drop(const std::vector<size_t>& firings) {
  for (auto firing = firings.rbegin(); firing != firings.rend(); ++firing) {
    firings_.erase(firings_.begin() + static_cast<ptrdiff_t>(*firing));
  }
  answers_left_out_ += firings.size();
}

}  // namespace graft
