#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graft/runtime/per_worker.h"

namespace graft {

// The rows of a join's build side, numbered in the order in which a single thread would give them.
//
// They stay columns, in the encoding that they came in, so the operators above the join see the
// same narrow codes and small dictionaries as those above a scan.
class BuildRows {
 public:
  // The keys of some consecutive rows.
  struct Piece {
    uint64_t morsel = 0;
    uint32_t first_row = 0;
    Batch batch;
  };

  BuildRows(size_t keys, const Execution& execution);
  ~BuildRows();

  // `columns` are the keys and then the payload.
  void add(const Task& task, std::span<const Column> columns, Selection rows);
  void finish(Execution& execution);

  size_t size() const { return size_; }
  // Some rows of one payload column, in any order and any number of times.
  Column read(size_t field, Selection rows) const;

  const std::vector<Piece>& pieces() const { return pieces_; }
  // In parallel if there are many rows.
  void for_each_piece(Execution& execution,
                      absl::FunctionRef<void(Task&, const Piece&)> visit) const;
  // Frees the pieces. The long strings of their keys stay.
  void drop_keys();

 private:
  struct Local;
  struct Payload {
    Column values;
    Column entries{};  // plain strings without their NULLs: a dictionary for the rows' numbers
  };

  void gather_payload(size_t field);

  size_t keys_;
  PerWorker<Local> locals_;
  std::vector<Piece> pieces_;
  size_t size_ = 0;
  ColumnData key_text_;  // only its owners
  std::vector<Payload> payload_;
};

}  // namespace graft
