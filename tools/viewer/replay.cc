#include "graft/tools/viewer/replay.h"

#include "graft/trees/walk.h"

namespace graft::viewer {
namespace {

// Replaying a pass takes time and space for its firings times its nodes.
constexpr size_t most_replayed_nodes = 200'000;

// The pass rebuilt the nodes above its earlier firings, so `node` may have only an equal here.
const Node* place_of(const Tree& node, const Tree& tree) {
  const Node* found = nullptr;
  const auto visit = [&](const Tree& candidate) {
    if (candidate.size() < node.size()) return Next::skip_children;
    const bool is_it = candidate.node() == node.node();
    if (is_it || (!found && candidate == node)) found = candidate.node();
    return is_it ? Next::stop : Next::descend;
  };
  walk(tree, visit, node.kind().bit, Scope::enter_nested);
  return found;
}

Tree after_firing(const Tree& tree, const Trace::Firing& firing) {
  const Node* place = place_of(firing.before, tree);
  if (!place) return tree;
  absl::flat_hash_map<const Node*, Tree> results{{place, firing.after}};
  const auto result_of = [&](const Tree& node) {
    const auto known = results.find(node.node());
    return known == results.end() ? node : known->second;
  };
  const auto may_hold_it = [&](const Tree& node) {
    return node.kinds().includes(firing.before.kinds()) && !results.contains(node.node());
  };
  walk_up(tree, may_hold_it, [&](const Tree& node) {
    results.emplace(node.node(), node.map_all_children(result_of));
  });
  return result_of(tree);
}

}  // namespace

std::vector<Step> replay(const Trace& trace) {
  std::vector<Tree> current;
  for (const Trace::Pass& pass : trace.passes()) current.push_back(pass.before);
  std::vector<size_t> work(current.size());
  for (const Trace::Firing& firing : trace.firings()) {
    if (firing.pass) work[*firing.pass] += current[*firing.pass].size();
  }
  std::vector<Step> steps;
  for (const Trace::Firing& firing : trace.firings()) {
    if (firing.pass && work[*firing.pass] > most_replayed_nodes) {
      const auto& [before, after] = trace.passes()[*firing.pass];
      steps.push_back({before, after ? after : before});
    } else if (firing.pass) {
      Tree& tree = current[*firing.pass];
      tree = steps.emplace_back(tree, after_firing(tree, firing)).after;
    } else {
      steps.push_back({firing.before, firing.after ? firing.after : firing.before});
    }
  }
  return steps;
}

}  // namespace graft::viewer
