// Finds the parts of a plan that repeat, however they were written, and computes them once. It
// comes after pushdown: each use has its filters by then, so sharing takes none from it.

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>

#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/fusion.h"
#include "graft/planner/logical/relation_rules.h"
#include "graft/planner/logical/rules.h"

namespace graft::optimizer {
namespace {

// These keep the search linear.
constexpr size_t most_operators = 200;
constexpr size_t most_uses = 64;
constexpr size_t most_open_groups = 8;

// What plans that can be fused have in common: all but their filters and projections.
struct Shape {
  size_t hash = 0;
  size_t operators = 1;
  bool reads_table = false;
};

// A part whose rows cost more to compute than to keep.
struct Part {
  Plan plan;
  Shape shape;
};

bool is_costly(const Tree& node) { return node.is(Aggregate) || node.is(Window); }

bool has_two_costly_parts(const Plan& plan) {
  int parts = 0;
  const auto count = [&](const Tree& node) {
    if (!Plan::holds(node) || node.is(Shared)) return Next::skip_children;
    return is_costly(node) && ++parts == 2 ? Next::stop : Next::descend;
  };
  return (plan.may_contain(Aggregate) || plan.may_contain(Window)) && !walk(plan, count);
}

// Lists of parts with one shape. A part comes before those within it.
std::vector<Plans> similar_parts(const Plan& root) {
  absl::flat_hash_map<const Node*, Shape> shapes;
  std::vector<Part> parts;
  const auto measure = [&](const Tree& node) {
    const Plan plan(node);
    const bool is_transparent = plan.is(Filter) || plan.is(Project);
    Shape shape{.hash = is_transparent ? 0 : absl::HashOf(&plan.kind())};
    if (const auto* scan = plan.as(Scan)) {
      shape = {.hash = absl::HashOf(scan->relation.relation.get()), .reads_table = true};
    }
    for (const Plan& child : plan.children()) {
      const auto known = shapes.find(child.node());
      const Shape below = known != shapes.end() ? known->second : Shape{.reads_table = true};
      shape.hash = is_transparent ? below.hash : absl::HashOf(shape.hash, below.hash);
      shape.operators += below.operators;
      shape.reads_table |= below.reads_table;
    }
    shapes.emplace(node.node(), shape);
    if (is_costly(plan) && shape.reads_table && shape.operators <= most_operators &&
        deterministic(plan)) {
      parts.push_back({plan, shape});
    }
  };
  walk_up(root, [](const Tree& node) { return Plan::holds(node) && !node.is(Shared); }, measure);

  // A shape first ends after all the shapes within it.
  std::vector<Plans> lists;
  absl::flat_hash_map<size_t, size_t> list_of;
  for (const Part& part : parts) {
    const auto [entry, is_new] = list_of.try_emplace(part.shape.hash, lists.size());
    if (is_new) lists.emplace_back();
    lists[entry->second].push_back(part.plan);
  }
  std::ranges::reverse(lists);
  return lists;
}

// Whether one pass for the rows of all uses beats a pass for each. It does where reading is dear.
// Over memory, a filter costs less than a FILTER on each call, so only a join is worth saving. A
// database runs each filter best by itself, and each DISTINCT call would copy the rows of all.
bool pays_to_merge_filters(const Plan& part) {
  const auto calls = collect(part, AggregateCall);
  if (std::ranges::any_of(calls, [](const auto& call) { return call->distinct; })) return false;
  bool reads_files = false;
  for (const auto& scan : collect(part, Scan)) {
    if (scan->relation->takes_over()) return false;
    reads_files |= !scan->ordinals.empty() && !scan->relation->sample(scan->ordinals[0]);
  }
  const auto* groups = part.as(Aggregate);
  return reads_files || (groups && groups->keys.empty() && contains(part, Join));
}

class Sharer {
 public:
  explicit Sharer(Context& context) : context_(context) {}

  Plan shared(const Plan& root) {
    for (const Plans& parts : similar_parts(root)) {
      if (parts.size() < 2) continue;
      if (pays_to_merge_filters(parts[0])) share_among(parts, Filters::any);
      share_among(parts, Filters::same);
    }
    if (uses_.empty()) return {};
    return root.transform_down(GRAFT_CASES {
      GRAFT_CASE((part), part = any<Plan>(), when(uses_.contains(part.node()))) {
        return uses_.extract(part.node()).mapped();
      };
    });
  }

 private:
  struct Group {
    Plans parts;
    std::optional<Fusion> fusion{};
  };

  void share_among(Plans parts, Filters filters) {
    std::erase_if(parts, [&](const Plan& part) { return covered_.contains(part.node()); });
    if (parts.size() > 2 && parts.size() <= most_uses) {
      if (const auto all = fuse(parts, filters, context_)) return share(parts, *all);
    }
    std::vector<Group> groups;
    for (const Plan& part : parts) {
      const auto takes_it = [&](Group& group) {
        if (group.parts.size() == most_uses) return false;
        auto pair = fuse({group.parts[0], part}, filters, context_);
        if (!pair) return false;
        group.parts.push_back(part);
        group.fusion = std::move(pair);
        return true;
      };
      const auto open = std::span(groups).last(std::min(groups.size(), most_open_groups));
      if (std::ranges::none_of(open, takes_it)) groups.push_back({{part}});
    }
    for (Group& group : groups) {
      if (group.parts.size() > 2) group.fusion = fuse(group.parts, filters, context_);
      if (group.fusion) share(group.parts, *group.fusion);
    }
  }

  void share(const Plans& parts, const Fusion& fusion) {
    const uint32_t id = context_.fresh_id();
    Plan fused = with_exact_nullability(PruneColumns()(fusion.plan));
    if (const Plan inner = Sharer(context_).shared(fused)) fused = inner;
    for (size_t i = 0; i < parts.size(); ++i) {
      // Even the first use gets a copy: the fused plan has ids of all the parts.
      const auto [copy, renamed] = fresh_copy(fused, context_);
      const auto& [columns, conditions] = fusion.members[i];
      const Plan rows =
          filtered(Shared(id, columns_of(copy), copy), substituted(conditions, renamed));
      const Exprs values = substituted(substituted(columns_of(parts[i]), columns), renamed);
      Exprs output;
      for (const AttributeRef& column : output_of(parts[i])) {
        output.push_back(redefined(column, values[output.size()]));
      }
      uses_.emplace(parts[i].node(),
                    projected(Project(without_repeats(output), rows), columns_of(parts[i])));
      walk(parts[i], [&](const Tree& node) {
        if (is_costly(node)) covered_.insert(node.node());
        return Plan::holds(node) ? Next::descend : Next::skip_children;
      });
    }
  }

  Context& context_;
  absl::flat_hash_map<const Node*, Plan> uses_;
  absl::flat_hash_set<const Node*> covered_;
};

}  // namespace

// ShareSubplans: aggregates or windows over the same input are computed once, in one pass.
//   SELECT (SELECT sum(v) FROM t WHERE k = 1), (SELECT max(v) FROM t WHERE k = 2)
//     =>   SELECT sum(v) FILTER (k = 1), max(v) FILTER (k = 2) FROM t WHERE k = 1 OR k = 2
// With GROUP BY, the filters may differ only on the keys: a FILTER would leave empty groups.
GRAFT_RULE(ShareSubplans, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Plan>(), when(has_two_costly_parts(plan))) {
    return Sharer(context).shared(plan);
  };
}

}  // namespace graft::optimizer
