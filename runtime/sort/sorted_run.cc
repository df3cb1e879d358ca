#include "graft/runtime/sort/sorted_run.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <utility>

namespace graft {
namespace {

size_t row_size(const SortSpec& spec) { return SortEntry::payload_offset + spec.payload.size(); }

SortEntry entry_for(const std::string& key, uint64_t position, std::byte* row) {
  uint64_t words[2] = {};
  key.copy(reinterpret_cast<char*>(words), sizeof words);
  return {{__builtin_bswap64(words[0]), __builtin_bswap64(words[1])},
          position,
          key.size() > sizeof words,
          row};
}

}  // namespace

SortedRun::SortedRun(const SortSpec& spec)
    : spec_(spec), rows_(row_size(spec)), payload_(spec.payload) {}

void SortedRun::add(uint64_t morsel, const Batch& keys, Selection key_rows, const Batch& batch,
                    Selection rows) {
  next_position_ = std::max(next_position_, morsel << 36);
  reserve(size_ + rows.size);
  SortEntry* added = &entries_[static_cast<ptrdiff_t>(size_)];
  accepted_.clear();
  for (size_t i = 0; i < rows.size; ++i) {
    key_.clear();
    for (size_t k = 0; k < spec_.keys.size(); ++k) {
      encode_key(*keys.columns[k], key_rows[i], spec_.keys[k], key_);
    }
    StringRef key(key_);
    SortEntry entry = entry_for(key_, next_position_++, reinterpret_cast<std::byte*>(&key));
    if (last_wanted_ && *last_wanted_ < entry) continue;
    entry.row = rows_.append();
    store(entry.row, entry.key_goes_on ? strings_.copy(key_) : StringRef());
    added[accepted_.size()] = entry;
    accepted_.push_back(rows[i]);
  }
  if (accepted_.empty()) return;

  payload_.write(batch.columns, {accepted_.data(), accepted_.size()});
  for (size_t i = 0; i < accepted_.size(); ++i) {
    spec_.payload.keep(payload_[i], added[i].row + SortEntry::payload_offset, strings_);
  }
  size_ += accepted_.size();
  if (spec_.limit && size_ / 2 > *spec_.limit) drop_rows_past_limit();
}

void SortedRun::sort() { boost::sort::pdqsort(entries_.get(), entries_.get() + size_); }

void SortedRun::reserve(size_t count) {
  if (count <= capacity_) return;
  auto larger = allocate<SortEntry>(2 * count);
  std::ranges::copy(entries(), larger.get());
  entries_ = std::move(larger);
  capacity_ = 2 * count;
}

void SortedRun::drop_rows_past_limit() {
  const std::span<SortEntry> kept(entries_.get(), std::max<size_t>(spec_.limit.value_or(size_), 1));
  std::nth_element(kept.data(), &kept.back(), kept.data() + size_);
  size_ = kept.size();

  const RowPages old_rows = std::exchange(rows_, RowPages(row_size(spec_)));
  const Arena old_strings = std::exchange(strings_, {});
  for (SortEntry& entry : kept) {
    const std::byte* old_row = std::exchange(entry.row, rows_.append());
    store(entry.row, strings_.copy(load<StringRef>(old_row).view()));
    spec_.payload.keep(old_row + SortEntry::payload_offset, entry.row + SortEntry::payload_offset,
                       strings_);
  }
  last_wanted_ = kept.back();
}

}  // namespace graft
