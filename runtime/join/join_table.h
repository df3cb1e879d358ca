#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "graft/runtime/join/build_rows.h"
#include "graft/runtime/join/join_index.h"
#include "graft/runtime/join/join_spec.h"

namespace graft {

// The build side of a join: its rows, an index of their keys, and which of them have matched.
class JoinTable {
 public:
  JoinTable(const JoinSpec& spec, const Execution& execution)
      : spec_(spec), rows_(spec.keys.format.field_count(), execution) {}

  // `columns` are the keys and then the payload.
  void add(const Task& task, std::span<const Column> columns, Selection rows) {
    rows_.add(task, columns, rows);
  }
  void finish(Execution& execution);

  size_t size() const { return rows_.size(); }
  bool has_null_keys() const { return has_null_keys_; }
  Column read(size_t payload_field, Selection rows) const {
    return rows_.read(payload_field, rows);
  }
  const JoinIndex& index() const { return *index_; }

  // For the joins that track their build rows.
  bool is_marked(uint32_t row) const { return mark_of(row).load(std::memory_order_relaxed) != 0; }
  void mark(uint32_t row) const {
    if (!is_marked(row)) mark_of(row).store(1, std::memory_order_relaxed);
  }

 private:
  std::atomic_ref<uint8_t> mark_of(uint32_t row) const { return std::atomic_ref(marks_[row]); }

  const JoinSpec& spec_;
  BuildRows rows_;
  bool has_null_keys_ = false;
  std::unique_ptr<JoinIndex> index_;
  std::shared_ptr<uint8_t[]> marks_;
};

}  // namespace graft
