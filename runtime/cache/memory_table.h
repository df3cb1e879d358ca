#pragma once

#include <memory>

#include "graft/runtime/cache/segmented_relation.h"
#include "graft/runtime/query.h"

namespace graft {

// Rows held in memory, for CREATE TABLE: narrow, dictionary-coded, with statistics, and mostly
// scanned without being unpacked. Immutable, so a running query never sees an INSERT.
class MemoryTable final : public cache::SegmentedRelation {
 public:
  static std::shared_ptr<const MemoryTable> empty(Schema schema);
  MemoryTable(Schema schema, cache::Segments segments);

  // A table with these rows and then those of a query with the same column types.
  std::shared_ptr<const MemoryTable> append(QueryRun& query) const;

  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override;
  std::optional<double> estimated_rows() const override;
  std::optional<uint64_t> version(Context& /*context*/) const override { return 0; }
  size_t bytes() const;

 private:
  std::optional<cache::Segments> all_segments() const override { return segments_; }

  cache::Segments segments_;
};

}  // namespace graft
