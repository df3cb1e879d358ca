#include "graft/session/measured_plan.h"

#include <absl/container/flat_hash_set.h>
#include <absl/time/clock.h>

#include <deque>

#include "graft/algebra/interfaces/row_estimates.h"
#include "graft/rules/registry.h"
#include "graft/runtime/profile.h"

namespace graft {
namespace {

// The planner tells its estimates only to those who ask beforehand.
Physical plan_with_estimates(QueryPlans& query, Context& context) {
  if (query.first_stage() == Stage::physical) return query.physical();
  const Plan optimized = query.optimized();
  const MemoryBudget::Use budget(query.job().resources().memory);
  return Physical(
      context.get<const Registry>().require_phase(phases::planning)->run(optimized, context));
}

void add_counts(const Profile& profile, std::vector<MeasuredPlan::Line>& lines) {
  using Entry = const Profile::Entry*;
  absl::flat_hash_map<std::pair<Entry, const Node*>, std::deque<Entry>> unclaimed;
  absl::flat_hash_set<const Node*> shown;
  for (const MeasuredPlan::Line& line : lines) shown.insert(line.node.node());
  for (const auto& entry : profile.entries()) {
    // An operator may put a node of its own making above its child.
    Entry parent = entry.parent;
    while (parent && !shown.contains(parent->plan.node())) parent = parent->parent;
    unclaimed[{parent, entry.plan.node()}].push_back(&entry);
  }
  // An operator may do a child's work itself, and prepare that child's inputs.
  std::vector<Entry> owners;
  for (MeasuredPlan::Line& line : lines) {
    Entry& owner = owners.emplace_back(line.parent ? owners[*line.parent] : nullptr);
    auto& entries = unclaimed[{owner, line.node.node()}];
    if (entries.empty()) continue;
    owner = entries.front();
    entries.pop_front();
    if (owner->ran) line.rows = owner->rows;
    line.text += owner->note;
    line.time = absl::Nanoseconds(owner->nanoseconds.load());
  }
}

std::string milliseconds(absl::Duration time) {
  return fmt::format("{:.3f} ms", absl::ToDoubleMilliseconds(time));
}

}  // namespace

MeasuredPlan measure(QueryPlans& query) {
  RowEstimates estimates;
  Context planning(&query.job().context());
  planning.provide(estimates);
  MeasuredPlan measured{.plan = plan_with_estimates(query, planning)};

  measured.estimated_cost = estimates.cost;

  Profile profile;
  Context running(&query.job().context());
  running.provide(profile);
  const absl::Time start = absl::Now();
  QueryRun(measured.plan, running, query.job().resources()).run([](Task&, const Batch&, Selection) {
  });
  measured.elapsed = absl::Now() - start;

  const auto lines = outline_lines(measured.plan);
  const auto guesses = estimates.of(lines);
  for (size_t i = 0; i < lines.size(); ++i) measured.lines.push_back({lines[i], guesses[i]});
  add_counts(profile, measured.lines);
  return measured;
}

std::string to_string(const MeasuredPlan& measured) {
  constexpr auto row = "{:>14} {:>12} {:>13}  {}\n";
  std::string text = fmt::format(row, "estimated rows", "actual rows", "own time", "operator");
  for (const MeasuredPlan::Line& line : measured.lines) {
    text +=
        fmt::format(row, line.estimated_rows ? fmt::format("{:.0f}", *line.estimated_rows) : "-",
                    line.rows ? std::to_string(*line.rows) : "not run", milliseconds(line.time),
                    line.margin + line.text);
  }
  return text + fmt::format("Ran in {}.\n", milliseconds(measured.elapsed));
}

std::string explain_cost(QueryPlans& query) {
  RowEstimates estimates;
  Context planning(&query.job().context());
  planning.provide(estimates);
  const auto lines = outline_lines(plan_with_estimates(query, planning));
  const auto guesses = estimates.of(lines);
  std::string text = "== Physical Plan ==\n";
  for (size_t i = 0; i < lines.size(); ++i) {
    text += lines[i].margin + lines[i].text;
    if (const auto& rows = guesses[i]) text += fmt::format(", Statistics(rowCount={:.0f})", *rows);
    text += '\n';
  }
  return text;
}

}  // namespace graft
