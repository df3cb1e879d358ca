#include "graft/session/cache/caching.h"

#include <algorithm>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/equivalence.h"
#include "graft/session/cache/matching.h"
#include "graft/session/cache/repeatable.h"
#include "graft/session/tables/sources.h"

namespace graft::cache {
namespace {

// The caches whose rows are being computed, which cannot read themselves.
using Filling = std::vector<const CachedPlan*>;

Plan resolve(const Job& job, Tree plan) {
  const MemoryBudget::Use budget(job.session().memory);
  const auto analysis = job.session().registry.require_phase(phases::analysis);
  for (const Phase::Batch& batch : analysis->batches) {
    if (batch.strategy != Strategy::on_demand) {
      plan = analysis->run_batch(batch.name, plan, job.context());
    }
    if (batch.name == "Resolution") break;
  }
  return Plan(plan);
}

bool reads_clock(const Job& job, const Plan& resolved) {
  const auto analysis = job.session().registry.require_phase(phases::analysis);
  return Plan(analysis->run_batch("Clock", resolved, job.context())) != resolved;
}

void add_reads(const RelationRef& source, CacheDefinition& definition) {
  if (const Cache inner = as_cache(source)) {
    definition.reads.insert(inner->definition().reads.begin(), inner->definition().reads.end());
    definition.is_volatile |= inner->definition().is_volatile;
  } else if (const auto place = statements::place_read_by(source)) {
    definition.reads.insert(*place);
  }
}

Plan cached_plan_in_place_of(const ScanNode& scan, const CachedPlan& cache, const Job& job) {
  const Plan plan(job.run_phase(phases::analysis, FragmentUse(cache.definition().resolved, false)));
  Exprs columns;
  for (size_t i = 0; const AttributeRef& column : scan.output) {
    columns.push_back(Alias(output_of(plan)[scan.ordinals[i++]], column->name, column->id));
  }
  return Project(std::move(columns), plan);
}

Plan without_dropped_caches(const Job& job, const Plan& plan) {
  const auto cases = GRAFT_CASES {
    GRAFT_CASE((scan), scan = Scan.where()) {
      const Cache cache = as_cache(scan->relation);
      return cache && cache->is_dropped() ? cached_plan_in_place_of(*scan, *cache, job) : Plan();
    };
  };
  return Plan(transform(plan, cases, Order::top_down, Scope::enter_nested));
}

bool reads_cache(const Plan& plan, absl::FunctionRef<bool(const CachedPlan&)> test) {
  return std::ranges::any_of(collect(plan, Scan, Scope::enter_nested), [&](const auto& scan) {
    const auto* cache = dynamic_cast<const CachedPlan*>(scan->relation.relation.get());
    return cache && test(*cache);
  });
}

const MatchKeys& keys_of(const Caches::List& list, const Job& job) {
  std::call_once(list.keyed, [&] {
    job.catalog().keep_caches_unread();
    std::vector<MatchKey> keys;
    for (const Cache& cache : list.all) {
      const CacheDefinition& definition = cache->definition();
      if (definition.is_volatile) continue;
      Plan plan = definition.analyzed;
      if (reads_cache(plan, &CachedPlan::is_dropped)) {
        job.context().skip_ids_through(definition.last_id);
        plan = without_dropped_caches(job, plan);
      }
      keys.push_back({cache, std::move(plan)});
    }
    list.keys = std::make_shared<MatchKeys>(std::move(keys));
  });
  return *list.keys;
}

// With a Scan of a CachedPlan for each cache that it contains.
Plan with_caches(const Job& job, Plan plan, const Filling& filling) {
  const auto list = job.session().tables.caches().list();
  if (!list) return plan;
  if (reads_cache(plan, &CachedPlan::is_dropped)) plan = without_dropped_caches(job, plan);
  return with_cached_parts(plan, keys_of(*list, job).all, [&](const CachedPlan& cache) {
    return cache.definition().time_zone == job.settings().time_zone() &&
           std::ranges::find(filling, &cache) == filling.end();
  });
}

Plan with_rows(const Job& job, const Plan& analyzed, const Filling& filling);

CachedPlan::Rows rows_of(const Job& job, const CachedPlan& cache, Filling filling) {
  filling.push_back(&cache);
  return cache.rows_or([&] {
    const CacheDefinition& definition = cache.definition();
    job.context().skip_ids_through(definition.last_id);
    const Plan optimized(
        job.run_phase(phases::optimization, with_rows(job, definition.analyzed, filling)));
    const Physical physical(job.run_phase(phases::planning, optimized));
    auto rows = std::make_shared<const CachedTable>(
        cache.schema(), physical,
        definition.is_volatile ? Repeatable::no : repeatability(optimized, physical), job.context(),
        job.resources(), job.session().tables.caches().memory_limit());
    job.catalog().require_unchanged();
    return rows;
  });
}

Plan with_rows(const Job& job, const Plan& analyzed, const Filling& filling) {
  Plan plan = with_caches(job, analyzed, filling);
  if (!reads_cache(plan, [](const CachedPlan&) { return true; })) return plan;
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((scan, source), scan = Scan(source, _, _), when(as_cache(source) != nullptr)) {
          const Cache cache = as_cache(source);
          RelationRef rows = source;
          const auto load = [&] { rows.relation = rows_of(job, *cache, filling); };
          if (cache->definition().is_volatile) {
            load();
          } else if (!fits(load)) {
            // The query may well run without it, and then gives the same rows.
            job.session().tables.caches().drop_if(
                [&](const CachedPlan& other) { return &other == cache.get(); });
            return with_rows(job, scan, filling);
          }
          return scan.with(Scan.relation = std::move(rows));
        };
      },
      Scope::enter_nested);
}

}  // namespace

CacheDefinition define(const Job& job, std::string name, const Plan& query) {
  job.catalog().keep_caches_unread();
  Fragment fragment{resolve(job, query)};
  for (const AttributeRef& column : output_of(fragment.plan)) fragment.columns.push_back({column});
  CacheDefinition definition{.name = std::move(name),
                             .resolved = std::make_shared<const Fragment>(std::move(fragment)),
                             .time_zone = job.settings().time_zone()};
  const Plan analyzed(job.run_phase(phases::analysis, FragmentUse(definition.resolved, false)));
  definition.analyzed = without_dropped_caches(job, analyzed);
  definition.last_id = job.context().fresh_id();
  definition.is_volatile = !deterministic(analyzed) || reads_clock(job, definition.resolved->plan);

  definition.reads = job.catalog().reads();
  for (const Plan& plan : {analyzed, definition.analyzed}) {
    for (const auto& scan : collect(plan, Scan, Scope::enter_nested)) {
      add_reads(scan->relation, definition);
    }
  }
  PaddedColumns lengths = padded_columns(analyzed, job.catalog());
  for (const AttributeRef& column : output_of(analyzed)) {
    definition.padded_lengths.push_back(lengths[column->id]);
  }
  return definition;
}

Cache find(const Job& job, const CacheDefinition& definition) {
  const Plan plan = canonical(with_caches(job, definition.analyzed, {}));
  const auto* scan = plan.as(Scan);
  return scan ? as_cache(scan->relation) : nullptr;
}

CachedPlan::Rows fill(const Job& job, const CachedPlan& cache) { return rows_of(job, cache, {}); }

Plan use_caches(const Job& job, const Plan& analyzed) {
  return job.session().tables.caches().list() ? with_rows(job, analyzed, {}) : analyzed;
}

}  // namespace graft::cache
