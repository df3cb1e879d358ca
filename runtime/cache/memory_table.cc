#include "graft/runtime/cache/memory_table.h"

#include <utility>

#include "graft/runtime/cache/segment_scanner.h"
#include "graft/runtime/cache/staging.h"
#include "graft/runtime/cache/statistics.h"

namespace graft {

std::shared_ptr<const MemoryTable> MemoryTable::empty(Schema schema) {
  return std::make_shared<MemoryTable>(std::move(schema), cache::Segments{});
}

MemoryTable::MemoryTable(Schema schema, cache::Segments segments)
    : SegmentedRelation(std::move(schema)), segments_(std::move(segments)) {}

std::shared_ptr<const MemoryTable> MemoryTable::append(QueryRun& query) const {
  return std::make_shared<MemoryTable>(schema(), cache::with_rows_of(query, schema(), segments_));
}

std::unique_ptr<Scanner> MemoryTable::scan(const ScanRequest& request) const {
  return std::make_unique<cache::SegmentScanner>(segments_, request, schema());
}

size_t MemoryTable::bytes() const {
  size_t bytes = 0;
  for (const auto& segment : segments_) bytes += segment->bytes;
  return bytes;
}

std::optional<double> MemoryTable::estimated_rows() const {
  return static_cast<double>(cache::count_rows(segments_));
}

}  // namespace graft
