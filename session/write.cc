#include "graft/session/write.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "graft/algebra/plans/repartition.h"
#include "graft/algebra/plans/take_over.h"
#include "graft/session/tables/sources.h"
#include "graft/trees/walk.h"

namespace graft {
namespace {

void spell_as_in(const Schema& schema, std::vector<std::string>& names) {
  Schema named;
  for (std::string& name : names) {
    const auto field = std::ranges::find_if(
        schema, [&](const Field& other) { return absl::EqualsIgnoreCase(other.name, name); });
    if (field == schema.end()) {
      throw Error("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA",
                  fmt::format("The rows have no column `{}` to be partitioned by.", name));
    }
    name = named.emplace_back(*field).name;
  }
  statements::require_distinct_names(named);
}

// A sort holds all of its rows anyway, so they are collected and cut into one range for each part.
void write_in_order(QueryRun& run, Writer& writer, size_t parts) {
  const std::vector<Batch> batches = run.collect();
  run.execution().for_each_morsel(parts, [&](Task& task, size_t part) {
    const size_t end = batches.size() * (part + 1) / parts;
    for (size_t i = batches.size() * part / parts; i < end && task.wants_more(); ++i) {
      writer.write(part, batches[i]);
    }
  });
}

// The columns that it is sorted by need not be among those that it gives.
bool is_sorted(Physical plan) {
  while (plan.facts().ordering.empty()) {
    if (const auto* taken = plan.as(TakeOverExec)) return contains(taken->plan, Sort);
    const auto inputs = plan.children<Physical>();
    if (inputs.size() != 1) return false;
    plan = inputs[0];
  }
  return true;
}

// It comes in order, from one worker.
bool is_one_partition(Physical plan) {
  while (plan.is(ProjectExec) || plan.is(FilterExec)) plan = plan.children<Physical>()[0];
  const auto* dealt = plan.as(RepartitionExec);
  return dealt && dealt->count == 1;
}

}  // namespace

void write_query(QueryPlans& query, const DataSource& source, WriteRequest request) {
  require_outside_warehouse(query.job(), request.options);
  write_table(query, source, std::move(request), query.job().settings());
}

void require_outside_warehouse(const Job& job, const Options& options) {
  const auto& warehouse = job.session().warehouse;
  if (const auto path = options.text("path"); path && warehouse) warehouse->require_outside(*path);
}

void write_table(QueryPlans& query, const DataSource& source, WriteRequest request,
                 const Settings& settings) {
  const Job& job = query.job();
  const MemoryBudget::Use budget(job.session().memory);
  request.schema = query.schema();
  request.parts = job.session().workers.size();
  statements::require_distinct_names(request.schema);
  spell_as_in(request.schema, request.partition_by);

  const Physical plan = query.physical();
  Context of_writer(&job.context());
  of_writer.provide<const Settings>(settings);
  const auto writer = source.write(request, of_writer);
  if (!writer) return;
  {
    QueryRun run(plan, job.context(), job.resources());
    if (is_one_partition(plan) || !is_sorted(plan)) {
      run.run([&](Task& task, const Batch& batch, Selection rows) {
        writer->write(task.worker(), take(batch, rows));
      });
    } else {
      write_in_order(run, *writer, request.parts);
    }
  }
  job.catalog().require_unchanged();
  writer->commit();
  job.session().tables.drop_caches_at(statements::place_written_by(source, request.options));
}

}  // namespace graft
