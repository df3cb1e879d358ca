#include "graft/runtime/operators/scan_filters.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "graft/algebra/algebra.h"
#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/per_worker.h"

namespace graft {
namespace {

using Offer = ScanFilters::Offer;

size_t position_of(ColumnId id, const Attributes& columns) {
  return std::ranges::find(columns, id, [](const AttributeRef& column) { return column->id; }) -
         columns.begin();
}

// Whether a probe row that is left out takes only its own results with it.
bool follows_probe_rows(JoinMode mode) {
  using enum JoinMode;
  return mode == inner || mode == probe_outer || mode == single || mode == probe_semi ||
         mode == probe_anti || mode == mark || mode == mark_in;
}

// Whether the rows of `input` go through `node` one by one, each whatever became of the others.
bool streams(const Physical& input, const Physical& node) {
  const auto* join = node.as(HashJoinExec);
  const bool passes = join ? follows_probe_rows(join->mode) && input.node() == join->probe.node() &&
                                 input.node() != join->build.node()
                           : node.is(FilterExec) || node.is(JoinFilterExec) ||
                                 node.is(ProjectExec) || node.is(UnionExec);
  const auto is_repeatable = [](const Expr& expr) { return deterministic(expr); };
  return passes && std::ranges::all_of(node.children<Expr>(), is_repeatable);
}

// What a column of `node` is in its input, if it is there.
std::optional<ColumnId> column_in(const Physical& input, const Physical& node, ColumnId id) {
  const Attributes& columns = output_of(input);
  const size_t position = position_of(id, output_of(node));
  if (node.is(UnionExec)) return columns[position]->id;
  if (const auto* project = node.as(ProjectExec)) {
    const Expr value = without_alias(project->columns[position]);
    if (!value.is(Attribute)) return std::nullopt;
    id = value.as(Attribute)->id;
  }
  return position_of(id, columns) < columns.size() ? std::optional(id) : std::nullopt;
}

Operator filtered(Operator input, size_t column, const Offer& offer, Execution& execution) {
  return [input = std::move(input), column, offer, &execution](Sink sink) {
    const auto filter = offer.filter();
    if (!filter) return input(sink);
    PerWorker<RowBuffer> buffers(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      const Selection kept = filter->select(batch.columns[column], rows, buffers.of(task).rows);
      if (kept.size != 0) sink(task, batch, kept.size == rows.size ? rows : kept);
    });
  };
}

}  // namespace

Operator ScanFilters::prepare(const Physical& plan, Execution& execution,
                              absl::FunctionRef<Operator()> make) {
  Offers offers;
  bool feeds_joins = false;
  if (!path_.empty()) {
    const auto& [parent, arrived, own] = path_.back();
    offers = own;
    feeds_joins = parent.is(HashJoinExec) && !plan.is(HashJoinExec);
    if (!arrived.empty() && streams(plan, parent)) {
      for (const Offer& offer : arrived) {
        if (const auto column = column_in(plan, parent, offer.column)) {
          offers.emplace_back(offer).column = *column;
        }
      }
    }
  }
  path_.push_back({plan, std::move(offers)});
  const absl::Cleanup leave = [this] { path_.pop_back(); };
  Operator made = make();
  for (const Offer& offer : arrived()) {
    if (!made || !feeds_joins || !offer.spares_joins) continue;
    made = filtered(std::move(made), position_of(offer.column, output_of(plan)), offer, execution);
  }
  return made;
}

void add_running_filters(const ScanExecNode& scan, const ScanFilters::Offers& offers,
                         ScanRequest& request) {
  std::vector<RunningFilters::Entry> entries;
  for (const Offer& offer : offers) {
    const size_t position = position_of(offer.column, scan.output);
    const DataType type = scan.output[position]->type;
    auto filter = type.is_nested() ? nullptr : offer.filter();
    if (!filter) continue;
    for (const Expr& condition : filter->conditions(InputColumn(scan.ordinals[position], type))) {
      if (scan.relation->supports(condition) == FilterSupport::unsupported) continue;
      request.filters.push_back(condition);
    }
    entries.push_back({scan.ordinals[position], std::move(filter)});
  }
  if (entries.empty()) return;
  request.running_filters = std::make_shared<RunningFilters>(
      std::move(entries), request.filters.size() - scan.filters.size());
}

}  // namespace graft
