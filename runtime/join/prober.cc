#include "graft/runtime/join/prober.h"

#include <algorithm>

#include "graft/runtime/rows/slots.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

using Side = JoinColumn::Side;

// While looking for any one match, the residual is checked this often, to drop the settled rows.
constexpr size_t pairs_per_existence_check = 256;
// With no keys, this many probe rows are worth a pass of their own for each build row.
constexpr size_t rows_worth_a_pass = 512;

}  // namespace

Prober::Prober(const JoinSpec& spec, const JoinTable& table, Sink sink)
    : spec_(spec), table_(table), sink_(sink), keys_(spec.keys.format) {}

void Prober::probe(Task& task, const Batch& batch, Selection rows) {
  const bool in_passes = spec_.keys.format.field_count() == 0 && rows.size >= rows_worth_a_pass;
  if (in_passes && rows.rows) return probe(task, take(batch, rows), Selection::all(rows.size));

  const Input input{task, batch, rows};
  if (spec_.tracks_probe_rows()) {
    const bool unknown = spec_.is(JoinMode::mark_in) && table_.has_null_keys();
    std::fill_n(outcomes_, rows.size, unknown ? Outcome::unknown : Outcome::no);
  }
  const bool is_done = in_passes ? pass_by_build_rows(input) : follow_chains(input);
  if (is_done && spec_.tracks_probe_rows()) give_probe_rows(input);
}

bool Prober::follow_chains(const Input& input) {
  const Rows keys = spec_.probe_keys(input.task, input.batch, input.rows);
  const JoinIndex& index = table_.index();
  index.start(keys.batch.columns, keys.selection, keys_, candidates_);
  leave_out_null_keys(keys);

  const bool existence = spec_.asks_for_existence();
  const bool only_marks =
      spec_.keys_decide() && spec_.is(JoinMode::build_semi, JoinMode::build_anti);
  while (candidates_.size != 0) {
    if (only_marks) claim_chains();
    matches_ascend_ = matches_.size == 0;
    index.step(keys_, candidates_, matches_);
    if (candidates_.size == 0 || only_marks || matches_.size + candidates_.size > batch_capacity ||
        (existence && matches_.size >= pairs_per_existence_check)) {
      check_residual(input);
      settle_matches(input);
      if (!input.task.wants_more()) return false;
      if (existence) {
        candidates_.keep_if([&](uint32_t i, uint32_t) { return outcomes_[i] != Outcome::yes; });
      }
    }
  }
  check_residual(input);
  settle_matches(input);
  return true;
}

// A build row's values are constants beside the probe columns, so no pair is formed to be tested.
bool Prober::pass_by_build_rows(const Input& input) {
  Selection open = input.rows;
  for (uint32_t row = 0; row < table_.size() && open.size != 0; ++row) {
    if (!input.task.wants_more()) return false;
    Selection kept = open;
    if (spec_.residual) {
      kept =
          (*spec_.residual)(input.task, beside(input, spec_.residual_columns, row), open, passed_);
    }
    if (spec_.is(JoinMode::inner) && kept.size >= rows_worth_a_pass) {
      sink_(input.task, beside(input, spec_.output, row), kept);
      continue;
    }
    if (matches_.size + kept.size > batch_capacity) settle_matches(input);
    matches_ascend_ = matches_.size == 0;
    for_each_row(kept, [&, first = matches_.size](size_t i, size_t position) {
      matches_.probe[first + i] = static_cast<uint32_t>(position);
      matches_.build[first + i] = row;
    });
    matches_.size += kept.size;
    if (spec_.asks_for_existence() && matches_.size >= pairs_per_existence_check) {
      settle_matches(input);
      size_t count = 0;
      for_each_row(open, [&](size_t, size_t position) {
        candidates_.probe[count] = static_cast<uint32_t>(position);
        count += outcomes_[position] != Outcome::yes;
      });
      open = {candidates_.probe, count};
    }
  }
  settle_matches(input);
  return true;
}

Batch Prober::beside(const Input& input, const JoinColumns& columns, uint32_t build_row) const {
  Batch batch{{}, input.batch.size};
  batch.columns.reserve(columns.size());
  for (const JoinColumn& column : columns) {
    batch.columns.push_back(
        column.side == Side::probe
            ? input.batch.columns[column.index]
            : repeat(table_.read(column.index, {&build_row, 1}), 0, batch.size));
  }
  return batch;
}

void Prober::leave_out_null_keys(const Rows& keys) {
  const Selection rows = keys.selection;
  for (const uint32_t index : spec_.keys.strict) {
    const ColumnData& key = *keys.batch.columns[index];
    if (!key.nulls) continue;
    const uint32_t row_mask = key.encoding == Encoding::constant ? 0 : UINT32_MAX;
    const auto is_null = [=, nulls = key.nulls](size_t i) { return nulls[rows[i] & row_mask]; };
    candidates_.keep_if([=](uint32_t i, uint32_t) { return is_null(i) ^ 1; });
    if (!spec_.is(JoinMode::mark_in) || table_.size() == 0) continue;
    for (size_t i = 0; i < rows.size; ++i) {
      if (is_null(i)) outcomes_[i] = Outcome::unknown;
    }
  }
}

// Whoever marks a row goes on to mark the rest of its key's rows, and the others with that key, in
// this batch too, drop out. Otherwise a key that is frequent on both sides takes quadratic time.
void Prober::claim_chains() {
  const JoinIndex& index = table_.index();
  const bool keys_are_equal = index.has_pure_chains();
  candidates_.keep_if([&](uint32_t i, uint32_t row) {
    if (!keys_are_equal && !index.has_equal_keys(keys_, i, row)) return true;
    if (table_.is_marked(row)) return false;
    table_.mark(row);
    return true;
  });
}

void Prober::check_residual(const Input& input) {
  if (matches_.size == 0 || !spec_.residual) return;
  const Batch pairs = gather(input, spec_.residual_columns);
  const Selection kept = (*spec_.residual)(input.task, pairs, Selection::all(pairs.size), passed_);
  for_each_row(kept, [&](size_t i, size_t pair) {
    matches_.probe[i] = matches_.probe[pair];
    matches_.build[i] = matches_.build[pair];
  });
  matches_.size = kept.size;
}

void Prober::settle_matches(const Input& input) {
  if (matches_.size == 0) return;
  if (spec_.tracks_probe_rows()) record_outcomes(input);
  if (spec_.tracks_build_rows()) {
    for (const uint32_t row : std::span(matches_.build, matches_.size)) table_.mark(row);
  }
  if (spec_.gives_pairs()) give_pairs(input);
  matches_.size = 0;
}

// Where the pairs are most of the probe rows, once each, the probe columns go on as they are.
void Prober::give_pairs(const Input& input) {
  const size_t size = input.batch.size;
  const bool reads_build_rows =
      std::ranges::count(spec_.output, Side::build, &JoinColumn::side) > 0;
  if (!matches_ascend_ || (reads_build_rows && 4 * matches_.size < 3 * size)) {
    return sink_(input.task, gather(input, spec_.output), Selection::all(matches_.size));
  }

  const Selection rows = matches_.size == size ? Selection::all(size) : matched_rows(input);
  Selection build_rows{matches_.build, size};
  if (reads_build_rows && rows.rows) {
    std::fill_n(partners_.rows, size, 0);
    for (size_t i = 0; i < rows.size; ++i) partners_.rows[rows.rows[i]] = matches_.build[i];
    build_rows.rows = partners_.rows;
  }
  Batch batch{{}, size};
  batch.columns.reserve(spec_.output.size());
  for (const JoinColumn& column : spec_.output) {
    batch.columns.push_back(column.side == Side::probe ? input.batch.columns[column.index]
                                                       : table_.read(column.index, build_rows));
  }
  sink_(input.task, batch, rows);
}

Selection Prober::matched_rows(const Input& input) {
  if (!input.rows.rows) return {matches_.probe, matches_.size};
  for (size_t i = 0; i < matches_.size; ++i) rows_.rows[i] = input.rows.rows[matches_.probe[i]];
  return {rows_.rows, matches_.size};
}

void Prober::record_outcomes(const Input& input) {
  const std::span<const uint32_t> matched(matches_.probe, matches_.size);
  if (spec_.test) {
    const Batch pairs = gather(input, spec_.test_columns);
    const Column test =
        flatten((*spec_.test)(input.task, pairs, Selection::all(pairs.size)).columns[0]);
    for (size_t i = 0; i < matched.size(); ++i) {
      const Outcome known = test->slots<int8_t>()[i] ? Outcome::yes : Outcome::no;
      Outcome& outcome = outcomes_[matched[i]];
      outcome = std::max(outcome, test->is_null(i) ? Outcome::unknown : known);
    }
  } else if (spec_.is(JoinMode::single)) {
    for (const uint32_t i : matched) {
      if (std::exchange(outcomes_[i], Outcome::yes) != Outcome::yes) continue;
      throw Error("SCALAR_SUBQUERY_TOO_MANY_ROWS",
                  "A subquery that is used as a value gave more than one row.");
    }
  } else {
    for (const uint32_t i : matched) outcomes_[i] = Outcome::yes;
  }
}

Batch Prober::gather(const Input& input, const JoinColumns& columns) {
  const Selection probe_rows = matched_rows(input);
  Batch pairs{{}, matches_.size};
  pairs.columns.reserve(columns.size());
  for (const JoinColumn& column : columns) {
    pairs.columns.push_back(column.side == Side::probe
                                ? take(input.batch.columns[column.index], probe_rows)
                                : table_.read(column.index, {matches_.build, matches_.size}));
  }
  return pairs;
}

void Prober::give_probe_rows(const Input& input) {
  Selection rows = input.rows;
  if (!spec_.is(JoinMode::mark, JoinMode::mark_in)) {
    const Outcome wanted = spec_.is(JoinMode::probe_semi) ? Outcome::yes : Outcome::no;
    size_t kept = 0;
    for_each_row(input.rows, [&](size_t i, size_t row) {
      rows_.rows[kept] = static_cast<uint32_t>(row);
      kept += outcomes_[i] == wanted;
    });
    if (kept == 0) return;
    rows = {rows_.rows, kept};
  }
  Batch batch{{}, input.batch.size};
  for (const JoinColumn& column : spec_.output) {
    if (column.side == Side::probe) {
      batch.columns.push_back(input.batch.columns[column.index]);
    } else if (column.side == Side::build) {
      batch.columns.push_back(repeat(Value::null(column.type), batch.size));
    } else {
      batch.columns.push_back(marks(input));
    }
  }
  sink_(input.task, batch, rows);
}

Column Prober::marks(const Input& input) const {
  auto column = new_column(TypeId::boolean, input.batch.size);
  auto* values = column->allocate_data<int8_t>(column->size);
  uint8_t* nulls = column->allocate_nulls();
  std::fill_n(values, column->size, 0);
  std::fill_n(nulls, column->size, 0);
  for_each_row(input.rows, [&](size_t i, size_t row) {
    values[row] = static_cast<int8_t>(outcomes_[i] == Outcome::yes);
    nulls[row] = outcomes_[i] == Outcome::unknown;
  });
  return column;
}

}  // namespace graft
