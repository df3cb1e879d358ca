// The operators that have no child.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/take_over.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/scan_filters.h"
#include "graft/runtime/operators/scan_request.h"
#include "graft/runtime/profile.h"

namespace graft {
namespace {

// Operators index fixed buffers by row, and keep no null flags for a NOT NULL column, so a source
// that breaks its promises must be stopped here.
void check_batch(const ScanExecNode& scan, const Batch& batch) {
  const auto broken = [&](std::string_view what) {
    return Error("INVALID_SOURCE_DATA", fmt::format("{} gave {}.", scan.relation.name, what));
  };
  if (batch.size > batch_capacity) throw broken(fmt::format("a batch of {} rows", batch.size));
  if (batch.columns.size() != scan.output.size()) throw broken("the wrong number of columns");
  for (size_t i = 0; i < scan.output.size(); ++i) {
    const AttributeNode& expected = *scan.output[i];
    if (!batch.columns[i]) throw broken(fmt::format("nothing for the column `{}`", expected.name));
    const ColumnData& column = *batch.columns[i];
    if (column.type != expected.type || column.size != batch.size) {
      throw broken(fmt::format("the wrong type or size for the column `{}`", expected.name));
    }
    if (expected.nullable || !column.nulls) continue;
    for (size_t row = 0; row < column.size; ++row) {
      if (column.is_null(row)) {
        throw broken(fmt::format("a NULL in the NOT NULL column `{}`", expected.name));
      }
    }
  }
}

std::string listed(std::string_view name, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format(", {}=[{}]", name, fmt::join(items, ", "));
}

// `, locations=[a: 2, b: 1]`: the hosts, each with its number of partitions.
std::string locations_of(const Scanner& scanner) {
  std::map<std::string, size_t> hosts;
  for (size_t partition = 0; partition < scanner.partitions(); ++partition) {
    for (const std::string& host : scanner.locations(partition)) ++hosts[host];
  }
  std::vector<std::string> counts;
  for (const auto& [host, count] : hosts) counts.push_back(fmt::format("{}: {}", host, count));
  return listed("locations", counts);
}

// `, running=[k#1 >= 5, k#1 <= 9], skipped=[files: 2, rows: 4096]`
std::string effect_of_running_filters(const ScanExecNode& scan, const ScanRequest& request) {
  if (!request.running_filters) return "";
  std::vector<std::string> conditions;
  for (const Expr& filter : std::span(request.filters).subspan(scan.filters.size())) {
    conditions.push_back(to_string(filter.transform(GRAFT_CASES {
      GRAFT_CASE((index), InputColumn(index, _)) {
        return scan.output[std::ranges::find(scan.ordinals, index) - scan.ordinals.begin()];
      };
    })));
  }
  std::vector<std::string> counts;
  for (const auto& [unit, count] : request.running_filters->skipped()) {
    counts.push_back(fmt::format("{}: {}", unit, count));
  }
  return listed("running", conditions) + listed("skipped", counts);
}

void run_scan(const ScanExecNode& scan, const ScanFilters::Offers& offers, Context& context,
              Sink sink) {
  ScanRequest request = request_for(scan, context);
  add_running_filters(scan, offers, request);
  const auto scanner = scan.relation->scan(request);
  const auto read = [&](Task& task, size_t partition) {
    scanner->read(partition, [&](const Batch& batch) {
      check_batch(scan, batch);
      if (batch.size != 0) sink(task, batch, Selection::all(batch.size));
      return task.wants_more();
    });
  };
  context.get<Execution>().for_each_morsel(scanner->partitions(), read);
  if (context.find<Profile>()) {
    Profile::note(locations_of(*scanner) + effect_of_running_filters(scan, request));
  }
}

// A scan of all that the source makes of `plan`.
ScanExecNode scan_of_taken(const Plan& plan, Context& context) {
  const ScanNode* first = first_scan(plan);
  const std::string name = first ? first->relation.name : "Its source";
  auto taken = offer_to_source(plan, context);
  if (!taken) {
    throw Error("INVALID_PLAN",
                fmt::format("{} declines the part of the query that the plan gives it.", name));
  }
  Ordinals all(output_of(plan).size());
  std::iota(all.begin(), all.end(), 0);
  return {{name, std::move(taken)}, std::move(all), output_of(plan), {}};
}

Batch evaluate_rows(const Attributes& output, std::span<const Expr> rows, Context& context) {
  const auto& evaluator = context.get<const Evaluator>();
  Batch batch{{}, rows.size()};
  for (size_t i = 0; i < output.size(); ++i) {
    ColumnBuilder builder(output[i]->type);
    for (const Expr& row : rows) {
      const Expr& cell = row.as(Tuple)->values[i];
      const auto* literal = cell.as(Literal);
      builder.append(literal ? literal->value : evaluator.evaluate(cell, context));
    }
    batch.columns.push_back(builder.finish());
  }
  return batch;
}

}  // namespace

// RunScan: reads a relation, or the answer of a source that took over a part of the query.
GRAFT_RULE_TO(RunScan, Operator, .mandatory = true) {
  GRAFT_CASE((scan), scan = ScanExec.where()) {
    return [scan, offers = context.get<ScanFilters>().arrived(), &context](Sink sink) {
      run_scan(*scan, offers, context, sink);
    };
  };
  GRAFT_CASE((plan), TakeOverExec(plan, _)) {
    return [scan = scan_of_taken(plan, context), &context](Sink sink) {
      run_scan(scan, {}, context, sink);
    };
  };
}

// RunValues: gives the rows of an inline table.
GRAFT_RULE_TO(RunValues, Operator, .mandatory = true) {
  GRAFT_CASE((values), values = ValuesExec.where()) {
    return [values, &context](Sink sink) {
      // One morsel, because the context is for one thread.
      context.get<Execution>().for_each_morsel(1, [&](Task& task, size_t) {
        for (std::span<const Expr> rest = values->rows; !rest.empty() && task.wants_more();) {
          const size_t count = std::min(rest.size(), batch_capacity);
          sink(task, evaluate_rows(values->output, rest.first(count), context),
               Selection::all(count));
          rest = rest.subspan(count);
        }
      });
    };
  };
}

}  // namespace graft
