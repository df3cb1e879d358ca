// Cuts each physical node down to the columns that its ancestors read.

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/aggregates.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/sample.h"
#include "graft/algebra/plans/take_over.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/cost/descend.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// What a parent asks of a child's columns.
enum class Fit : uint8_t {
  loose,  // more do no harm
  tight,  // no more, since it stores them
  exact,  // just those that it had, since it reads by position
};

struct Task {
  Physical node;
  ColumnSet wanted;
  Fit fit;
  Attributes exactly{};
};

Task unchanged(const Physical& node) {
  return {node, ColumnSet(output_of(node)), Fit::exact, output_of(node)};
}

template <class Named>
std::vector<Named> only(std::vector<Named> columns, const ColumnSet& wanted) {
  std::erase_if(columns, [&](const Expr& column) {
    const auto* alias = column.as(Alias);
    return !wanted.contains(alias ? alias->id : column.as(Attribute)->id);
  });
  return columns;
}

bool only_picks(const Exprs& columns) {
  return std::ranges::all_of(columns, [](const Expr& column) { return column.is(Attribute); });
}

Physical trim_scan(const Ref<ScanExecKind>& scan, const ColumnSet& wanted) {
  Ordinals ordinals;
  for (size_t i = 0; i < scan->output.size(); ++i) {
    if (wanted.contains(scan->output[i]->id)) ordinals.push_back(scan->ordinals[i]);
  }
  if (ordinals.size() == scan->ordinals.size()) return scan;
  return scan.with(ScanExec.ordinals = ordinals, ScanExec.output = only(scan->output, wanted));
}

// The source may decline to give less.
Physical trim_taken(const Ref<TakeOverExecKind>& node, const ColumnSet& wanted, Context& context) {
  if (wanted.includes(output_ids(node->plan))) return node;
  const auto* project = node->plan.as(Project);
  const Plan narrow = project ? Project(only(project->columns, wanted), project->child)
                              : Project(to_exprs(only(output_of(node), wanted)), node->plan);
  const auto taken = offer_to_source(narrow, context);
  if (!taken) return node;
  return node.with(TakeOverExec.plan = narrow, TakeOverExec.description = taken->description());
}

// Cuts the node's own list of columns, and drops the projections that only pick columns.
Physical trim(Physical node, const ColumnSet& wanted, Context& context) {
  while (const auto* project = node.as(ProjectExec)) {
    const Exprs columns = only(project->columns, wanted);
    if (!only_picks(columns)) {
      if (columns.size() == project->columns.size()) return node;
      return Ref<ProjectExecKind>(node).with(ProjectExec.columns = columns);
    }
    node = Physical(project->child);
  }
  if (node.is(ScanExec)) return trim_scan(Ref<ScanExecKind>(node), wanted);
  if (node.is(TakeOverExec)) return trim_taken(Ref<TakeOverExecKind>(node), wanted, context);
  if (const auto* generate = node.as(GenerateExec)) {
    return Ref<GenerateExecKind>(node).with(GenerateExec.kept = only(generate->kept, wanted));
  }
  if (const auto* join = node.as(HashJoinExec)) {
    return Ref<HashJoinExecKind>(node).with(HashJoinExec.output = only(join->output, wanted));
  }
  return node;
}

ColumnSet read_by(const Physical& node) {
  ColumnSet read;
  node.for_each_child([&](const Tree& child) {
    if (const auto* column = child.as(Attribute)) {
      read.insert(column->id);
    } else if (Expr::holds(child)) {
      read |= references(Expr(child));
    }
  });
  return read;
}

std::vector<Task> ask_children(Task& task, Context& context) {
  task.node = trim(task.node, task.wanted, context);
  const Physical& node = task.node;
  const Physicals children = node.children();
  if (children.empty()) return {};

  if (node.is(HintExec)) return {{children[0], task.wanted, Fit::tight}};
  const bool stores = node.is(SortExec) || node.is(WindowExec);
  if (node.is(FilterExec) || node.is(JoinFilterExec) || node.is(LimitExec) ||
      node.is(TableSampleExec) || node.is(NumberGroupsExec) || stores) {
    return {{children[0], task.wanted | read_by(node), stores ? Fit::tight : Fit::loose}};
  }
  if (node.is(ProjectExec) || node.is(HashAggregateExec) || node.is(ExpandExec) ||
      node.is(GenerateExec) || node.is(SharedExec)) {
    return {{children[0], read_by(node), Fit::loose}};
  }
  if (const auto* join = node.as(GroupJoinExec)) {
    return {{children[0], references(join->number) | references(join->aggregates), Fit::loose}};
  }
  if (node.is(HashJoinExec)) {
    const ColumnSet read = read_by(node);
    return {{children[0], read, Fit::loose}, {children[1], read, Fit::tight}};
  }
  std::vector<Task> tasks;
  for (const Physical& child : children) tasks.push_back(unchanged(child));
  return tasks;
}

Physical fit_to_parent(const Task& task, const Physical& node) {
  if (task.fit == Fit::loose) return node;
  const Attributes columns =
      task.fit == Fit::exact ? task.exactly : only(output_of(node), task.wanted);
  if (columns == output_of(node)) return node;
  if (node.is(HashJoinExec)) return Ref<HashJoinExecKind>(node).with(HashJoinExec.output = columns);
  return ProjectExec(to_exprs(columns), node);
}

}  // namespace

// TrimColumns: scans and joins give only what is read later, and a projection that only picks
// columns stands only where they would otherwise be stored or shown.
GRAFT_RULE(TrimColumns, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Physical>()) {
    const auto ask = [&](Task& task) { return ask_children(task, context); };
    return descend<Physical>(unchanged(plan), ask, [](Task& task, auto children) {
      return fit_to_parent(task, with_children(task.node, children));
    });
  };
}

}  // namespace graft::planner
