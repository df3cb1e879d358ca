#include "graft/runtime/join/join_table.h"

#include <algorithm>

namespace graft {
namespace {

bool has_a_null(const ColumnData& column) {
  if (!column.nulls) return false;
  const size_t flags = column.encoding == Encoding::constant ? 1 : column.size;
  return std::ranges::count(std::span(column.nulls, flags), 1) != 0;
}

}  // namespace

void JoinTable::finish(Execution& execution) {
  rows_.finish(execution);
  if (spec_.is(JoinMode::mark_in)) {
    has_null_keys_ = std::ranges::any_of(rows_.pieces(), [&](const BuildRows::Piece& piece) {
      return std::ranges::any_of(
          spec_.keys.strict, [&](uint32_t key) { return has_a_null(*piece.batch.columns[key]); });
    });
  }
  const bool first_only = spec_.asks_for_existence() && spec_.keys_decide();
  index_ = JoinIndex::of(rows_, spec_.keys, first_only, execution);
  rows_.drop_keys();
  if (spec_.tracks_build_rows()) marks_ = filled_array<uint8_t>(size(), 0, execution);
}

}  // namespace graft
