#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "graft/runtime/cache/lineage.h"
#include "graft/runtime/cache/segmented_relation.h"
#include "graft/runtime/cache/usage.h"

namespace graft::cache {

// Which of a plan's rows come out the same when it runs again over the same sources.
enum class Repeatable : uint8_t { no, as_a_whole, by_partition };

// The rows of a cached plan. Safe to use from several threads.
//
// They are one segment, which is quickest to scan, if that takes less than half of the memory limit
// to build. Otherwise, and after an eviction, rows that repeat by partition are a segment for each
// partition of their source: a scan computes those that are missing, and keeps them if there is
// room.
class CachedTable final : public SegmentedRelation {
 public:
  // Runs the plan.
  CachedTable(Schema schema, const Physical& plan, Repeatable repeatable, Context& context,
              const Resources& resources, size_t memory_limit);

  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override;
  std::optional<double> estimated_rows() const override { return rows_; }
  std::optional<uint64_t> version(Context& context) const override;

  // False once rows are missing that can no longer be computed: the sources have changed.
  bool is_usable() const;
  // Whether the plan would give these rows now.
  bool can_be_recomputed() const;
  bool evicts_partitions() const { return static_cast<bool>(lineage_); }
  // Lets go of partitions that no scan is reading, if they can be recomputed, until about `bytes`
  // are free. Returns how many are.
  size_t evict(size_t bytes) const;
  // Later scans have greater numbers, whichever table they are of.
  uint64_t last_scan() const { return last_scan_; }
  CacheUsage usage() const;

 private:
  class PartScanner;
  struct Part {
    std::shared_ptr<const Segment> segment{};  // null if it is evicted, or empty
    std::optional<size_t> rows{};
    std::vector<ColumnRange> ranges{};  // outlast the segment, so that filters still skip it

    bool is_missing() const { return !segment && rows != 0; }
  };

  std::optional<Segments> all_segments() const override;
  bool has_missing_rows() const;
  void fill_whole(const Physical& plan, Context& context, const Resources& resources);
  void fill_by_partition(const Resources& resources);
  std::unique_ptr<PartitionRuns> open_lineage() const;
  void require_unchanged() const;
  bool has_room() const;
  // Passes a partition's rows to `emit`, and with `encode` learns its ranges and may keep it.
  void compute(const PartitionRuns& runs, size_t partition, bool encode, Scanner::Emit emit) const;

  Surroundings surroundings_;
  std::optional<SourceVersions> versions_;  // absent if the rows cannot be computed again
  Physical lineage_;                        // absent unless that can be done by partition
  size_t rows_ = 0;
  mutable std::atomic<uint64_t> last_scan_;

  // Nothing allocates from the budget while it holds this, since that may evict.
  mutable std::mutex mutex_;
  mutable std::optional<Segments> whole_;
  mutable std::vector<Part> parts_;
  // Whether a scan has computed partitions without a later look at the sources' versions.
  mutable bool is_unverified_ = false;
};

}  // namespace graft::cache
