#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "graft/algebra/data/memory.h"

namespace graft {

// Rows of one size, which never move. Pages start small and grow, so that an empty partition costs
// nothing and a full one is a few large blocks. For one thread.
class RowPages {
 public:
  explicit RowPages(size_t row_size) : row_size_(row_size) {}

  // Room for one more row, uninitialized.
  std::byte* append() {
    if (next_ == end_) add_page();
    return (next_ += row_size_) - row_size_;
  }
  size_t size() const { return capacity_ - static_cast<size_t>(end_ - next_) / row_size_; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const Page& page : pages_) {
      const std::byte* end = &page == &pages_.back() ? next_ : page.end;
      for (std::byte* row = page.bytes.get(); row != end; row += row_size_) visit(row);
    }
  }

 private:
  static constexpr size_t min_page_rows = 16;
  static constexpr size_t max_page_bytes = size_t{256} << 10;

  struct Page {
    std::shared_ptr<std::byte[]> bytes;
    std::byte* end;
  };

  [[gnu::noinline]] void add_page() {
    const size_t rows = std::max(min_page_rows, std::min(capacity_, max_page_bytes / row_size_));
    auto bytes = allocate<std::byte>(rows * row_size_);
    std::byte* start = bytes.get();
    pages_.push_back({std::move(bytes), start + rows * row_size_});
    next_ = start;
    end_ = pages_.back().end;
    capacity_ += rows;
  }

  size_t row_size_;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  size_t capacity_ = 0;
  std::vector<Page> pages_;
};

// One Owner for the strings in several arenas.
class StringHeap {
 public:
  void adopt(const Arena& arena) {
    blocks_->insert(blocks_->end(), arena.blocks().begin(), arena.blocks().end());
  }
  Owner owner() const { return blocks_; }

 private:
  std::shared_ptr<std::vector<Owner>> blocks_ = std::make_shared<std::vector<Owner>>();
};

}  // namespace graft
