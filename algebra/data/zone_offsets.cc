#include "graft/algebra/data/zone_offsets.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace graft {
namespace {

// The offset in each span of three days from 1901 to 2106, where no change comes within a day of
// the span. No offset reaches a day, so an entry holds for instants and for local times.
class OffsetTable {
 public:
  explicit OffsetTable(absl::TimeZone zone) {
    absl::TimeZone::CivilTransition change;
    if (!zone.NextTransition(absl::InfinitePast(), &change)) {
      fixed_ = zone.At(absl::UnixEpoch()).offset;
      return;
    }
    minutes_.resize((end - start) >> span_bits, unknown);
    for (int64_t from = start; from < end;) {
      const absl::Time time = absl::FromUnixSeconds(from);
      const bool changes = zone.NextTransition(time, &change);
      const int64_t to = changes ? absl::ToUnixSeconds(zone.At(change.to).trans) : end;
      fill(from + day, std::min(to, end) - day, zone.At(time).offset);
      from = std::max(to, from + 1);
    }
  }

  std::optional<int32_t> find(int64_t seconds) const {
    if (fixed_) return fixed_;
    if (seconds < start || seconds >= end) return std::nullopt;
    const int16_t minutes = minutes_[span_of(seconds)];
    return minutes == unknown ? std::nullopt : std::optional(60 * minutes);
  }

 private:
  static constexpr int64_t day = 86'400;
  static constexpr int64_t start = INT32_MIN;
  static constexpr int64_t end = int64_t{1} << 32;
  static constexpr int span_bits = 18;
  static constexpr int16_t unknown = INT16_MIN;

  static int64_t span_of(int64_t seconds) { return (seconds - start) >> span_bits; }

  void fill(int64_t from, int64_t to, int offset) {
    if (offset % 60 != 0) return;
    for (int64_t span = span_of(from) + 1; span < span_of(to); ++span) {
      minutes_[span] = static_cast<int16_t>(offset / 60);
    }
  }

  std::optional<int32_t> fixed_;
  std::vector<int16_t> minutes_;
};

// Like Abseil's zones, tables last as long as the process.
[[gnu::noinline]] const OffsetTable* look_up(absl::TimeZone zone) {
  thread_local absl::flat_hash_map<absl::TimeZone, const OffsetTable*> seen;
  const OffsetTable*& table = seen[zone];
  if (table) return table;
  static std::mutex mutex;
  static auto& all = *new absl::flat_hash_map<absl::TimeZone, std::unique_ptr<OffsetTable>>;
  const std::scoped_lock lock(mutex);
  auto& shared = all[zone];
  if (!shared) shared = std::make_unique<OffsetTable>(zone);
  return table = shared.get();
}

const OffsetTable& table_of(absl::TimeZone zone) {
  thread_local std::optional<std::pair<absl::TimeZone, const OffsetTable*>> last;
  if (!last || last->first != zone) last.emplace(zone, look_up(zone));
  return *last->second;
}

}  // namespace

int32_t offset_at(absl::TimeZone zone, int64_t seconds) {
  if (const auto offset = table_of(zone).find(seconds)) return *offset;
  return zone.At(absl::FromUnixSeconds(seconds)).offset;
}

int32_t offset_of_local(absl::TimeZone zone, int64_t seconds) {
  if (const auto offset = table_of(zone).find(seconds)) return *offset;
  const absl::Time time = zone.At(absl::CivilSecond(1970) + seconds).pre;
  return static_cast<int32_t>(seconds - absl::ToUnixSeconds(time));
}

}  // namespace graft
