#include "graft/runtime/cache/cached_table.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/data/reclaimer.h"
#include "graft/rules/registry.h"
#include "graft/runtime/cache/field_filters.h"
#include "graft/runtime/cache/segment_scanner.h"
#include "graft/runtime/cache/staging.h"
#include "graft/runtime/cache/statistics.h"
#include "graft/runtime/scheduler.h"

namespace graft::cache {
namespace {

uint64_t next_scan() {
  static std::atomic<uint64_t> scans = 0;
  return ++scans;
}

Error sources_changed() {
  return {"CACHE_SOURCE_CHANGED",
          "The source of a cache changed while the query ran, after some of the cache had been "
          "evicted. Run the query again: the cache will be rebuilt."};
}

}  // namespace

// Holds a part only while it reads it, so that the query itself can evict the others.
class CachedTable::PartScanner final : public Scanner {
 public:
  PartScanner(const CachedTable& table, const ScanRequest& request, Exprs filters)
      : table_(table),
        columns_(request.columns),
        types_(request.types),
        filters_(std::move(filters)) {
    std::unique_lock lock(table_.mutex_);
    if (table_.parts_.empty()) {
      lock.unlock();
      runs();
      lock.lock();
    }
    for (size_t i = 0; i < table_.parts_.size(); ++i) {
      if (may_have_matches(table_.parts_[i])) wanted_.push_back(i);
    }
    unread_ = wanted_.size();
  }

  size_t partitions() const override { return wanted_.size(); }

  void read(size_t index, Emit emit) const override {
    bool wants_more = true;
    read_part(wanted_[index], [&](const Batch& batch) { return wants_more = emit(batch); });
    if ((--unread_ == 0 || !wants_more) && has_computed_) table_.require_unchanged();
  }

 private:
  bool may_have_matches(const Part& part) const {
    if (part.rows == 0) return false;
    return part.ranges.empty() || std::ranges::all_of(filters_, [&](const Expr& filter) {
             return may_match(filter, [&](uint32_t column) { return part.ranges[column]; });
           });
  }

  const PartitionRuns& runs() const {
    const std::scoped_lock lock(opening_);
    if (!runs_) runs_ = table_.open_lineage();
    return *runs_;
  }

  void read_part(size_t part, Emit emit) const {
    std::unique_lock lock(table_.mutex_);
    const auto segment = table_.parts_[part].segment;
    lock.unlock();
    if (segment) {
      const SegmentScanner stored({segment}, columns_, filters_, types_);
      bool wants_more = true;
      for (size_t i = 0; wants_more && i < stored.partitions(); ++i) {
        stored.read(i, [&](const Batch& batch) { return wants_more = emit(batch); });
      }
      return;
    }
    has_computed_ = true;
    table_.compute(runs(), part, table_.has_room(), [&](const Batch& all) {
      Batch batch{.size = all.size};
      for (size_t i = 0; i < columns_.size(); ++i) {
        const Column& column = all.columns[columns_[i]];
        batch.columns.push_back(types_.empty() ? column : narrowed(column, types_[i]));
      }
      return emit(batch);
    });
  }

  const CachedTable& table_;
  Ordinals columns_;
  std::vector<DataType> types_;
  Exprs filters_;
  std::vector<size_t> wanted_;
  mutable std::atomic<size_t> unread_ = 0;
  mutable std::atomic<bool> has_computed_ = false;
  mutable std::mutex opening_;
  mutable std::unique_ptr<PartitionRuns> runs_;
};

CachedTable::CachedTable(Schema schema, const Physical& plan, Repeatable repeatable,
                         Context& context, const Resources& resources, size_t memory_limit)
    : SegmentedRelation(std::move(schema)),
      surroundings_{&context.get<const Registry>(), context.get<const Settings>(), resources.memory,
                    memory_limit},
      last_scan_(next_scan()) {
  if (repeatable != Repeatable::no) versions_ = SourceVersions::of(plan, surroundings_);
  if (!versions_ || repeatable != Repeatable::by_partition) {
    fill_whole(plan, context, resources);
    return;
  }
  lineage_ = plan;
  const auto half = std::make_shared<MemoryBudget>(memory_limit / 2, resources.memory);
  if (!fits([&] { fill_whole(plan, context, {resources.workers, half, resources.cancelled}); })) {
    fill_by_partition(resources);
  }
}

void CachedTable::fill_whole(const Physical& plan, Context& context, const Resources& resources) {
  const MemoryBudget::Use budget(resources.memory);
  QueryRun query(plan, context, resources);
  whole_ = with_rows_of(query, schema(), {});
  rows_ = count_rows(*whole_);
  keys();  // now, so that no query waits for the proof
}

void CachedTable::fill_by_partition(const Resources& resources) {
  const auto runs = open_lineage();
  Scheduler(resources).run(runs->partitions(), [&](Task& task, size_t partition) {
    compute(*runs, partition, true, [&](const Batch&) { return task.wants_more(); });
  });
  require_unchanged();
  for (const Part& part : parts_) rows_ += part.rows.value_or(0);
}

std::unique_ptr<PartitionRuns> CachedTable::open_lineage() const {
  require_unchanged();
  auto runs = std::make_unique<PartitionRuns>(lineage_, surroundings_);
  const std::scoped_lock lock(mutex_);
  if (parts_.empty()) parts_.resize(runs->partitions());
  if (parts_.size() != runs->partitions()) throw sources_changed();
  return runs;
}

void CachedTable::require_unchanged() const {
  if (!can_be_recomputed()) throw sources_changed();
  const std::scoped_lock lock(mutex_);
  is_unverified_ = false;
}

// A partition never evicts another to be kept: a scan would then find none of those it wants.
bool CachedTable::has_room() const {
  return surroundings_.memory->used() < surroundings_.memory_limit / 3 * 2;
}

void CachedTable::compute(const PartitionRuns& runs, size_t partition, bool encode,
                          Scanner::Emit emit) const {
  runs.with_query(partition, [&](QueryRun& query) {
    std::optional<Staging> staging;
    if (encode) staging.emplace(schema(), query.execution());
    size_t count = 0;
    bool is_complete = true;
    query.run([&](Task& task, const Batch& batch, Selection rows) {
      if (!is_complete) return;
      count += rows.size;
      if (staging && !fits([&] { staging->add(task, Staging::Age::added, batch, rows); })) {
        staging.reset();
      }
      is_complete = emit(take(batch, rows));
      if (!is_complete) task.stop_now();
    });
    if (!is_complete) return;

    std::shared_ptr<const Segment> segment;
    if (staging && count > 0) fits([&] { segment = staging->finish(); });
    staging.reset();
    const std::scoped_lock lock(mutex_);
    Part& part = parts_[partition];
    is_unverified_ = true;
    if (part.rows.value_or(count) != count) throw sources_changed();
    part.rows = count;
    if (!segment) return;
    part.ranges.clear();
    for (const StoredColumn* column : segment->ranged) part.ranges.push_back(column->zone.any);
    if (has_room()) part.segment = std::move(segment);
  });
}

std::unique_ptr<Scanner> CachedTable::scan(const ScanRequest& request) const {
  last_scan_ = next_scan();
  std::unique_lock lock(mutex_);
  std::optional<Segments> whole = whole_;
  lock.unlock();
  if (whole) return std::make_unique<SegmentScanner>(std::move(*whole), request, schema());
  return std::make_unique<PartScanner>(*this, request,
                                       with_fields_as_columns(request.filters, schema()));
}

std::optional<uint64_t> CachedTable::version(Context& /*context*/) const {
  return can_be_recomputed() ? std::optional<uint64_t>(0) : std::nullopt;
}

bool CachedTable::can_be_recomputed() const {
  return versions_ && versions_->are_current(surroundings_);
}

bool CachedTable::has_missing_rows() const {
  return !whole_ && (parts_.empty() || std::ranges::any_of(parts_, &Part::is_missing));
}

bool CachedTable::is_usable() const {
  std::unique_lock lock(mutex_);
  if (!has_missing_rows() && !is_unverified_) return true;
  lock.unlock();
  return can_be_recomputed();
}

std::optional<Segments> CachedTable::all_segments() const {
  const std::scoped_lock lock(mutex_);
  if (whole_ || has_missing_rows()) return whole_;
  Segments segments;
  for (const Part& part : parts_) {
    if (part.segment) segments.push_back(part.segment);
  }
  return segments;
}

size_t CachedTable::evict(size_t bytes) const {
  const auto is_idle = [](const auto& segment) { return segment.use_count() == 1; };
  std::unique_lock lock(mutex_);
  const bool has_idle = whole_ ? std::ranges::any_of(*whole_, is_idle)
                               : std::ranges::any_of(parts_, is_idle, &Part::segment);
  lock.unlock();
  if (!lineage_ || !has_idle || !can_be_recomputed()) return 0;

  lock.lock();
  size_t freed = 0;
  if (whole_ && std::ranges::all_of(*whole_, is_idle)) {
    for (const auto& segment : *whole_) freed += segment->bytes;
    whole_.reset();
  }
  for (Part& part : parts_ | std::views::reverse) {
    if (freed < bytes && is_idle(part.segment)) freed += std::exchange(part.segment, {})->bytes;
  }
  return freed;
}

CacheUsage CachedTable::usage() const {
  CacheUsage usage{.rows = rows_, .pinned = !can_be_recomputed()};
  const std::scoped_lock lock(mutex_);
  Segments segments = whole_.value_or(Segments());
  for (const Part& part : parts_) {
    if (part.segment) segments.push_back(part.segment);
    if (part.is_missing()) ++usage.partitions_evicted;
  }
  if (!whole_ && parts_.empty()) usage.partitions_evicted = 1;
  usage.partitions_in_memory = segments.size();
  for (const auto& segment : segments) usage.bytes += segment->bytes;
  usage.columns = column_usage(segments, schema());
  return usage;
}

}  // namespace graft::cache
