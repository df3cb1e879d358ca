#pragma once

// Rows that wait to be sorted. They stay in columns, in the encodings in which they came.

#include <memory>
#include <span>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft {

// Consecutive rows of a batch, at least one.
struct Piece {
  std::shared_ptr<const Batch> batch;
  size_t begin = 0;
  size_t size = 0;

  static Piece all_of(Batch batch);
};
using Pieces = std::vector<Piece>;

Pieces pieces_of(std::vector<Batch> batches);
size_t count_rows(std::span<const Piece> pieces);

// One batch of any size, from at least one piece. A column keeps an encoding that all of them
// share.
Batch joined(std::span<const Piece> pieces);

// As take(), but the result does not keep alive the text and the elements of the other rows.
Batch detached(const Batch& batch, Selection rows);
// Whichever of the two is cheaper, for rows that will be held for long.
inline Batch held(const Batch& batch, Selection rows) {
  return rows.size < batch_capacity / 4 ? detached(batch, rows) : take(batch, rows);
}

}  // namespace graft
