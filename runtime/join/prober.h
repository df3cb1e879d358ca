#pragma once

#include <cstdint>

#include "graft/runtime/join/join_spec.h"
#include "graft/runtime/join/join_table.h"

namespace graft {

// One worker's probing of a finished JoinTable.
class Prober {
 public:
  Prober(const JoinSpec& spec, const JoinTable& table, Sink sink);

  // Gives all that these probe rows produce, and marks the build rows that they match.
  void probe(Task& task, const Batch& batch, Selection rows);

 private:
  // What the build side says of a probe row, in three-valued logic. A later one overrides.
  enum class Outcome : uint8_t { no, unknown, yes };

  struct Input {
    Task& task;
    const Batch& batch;
    Selection rows;
  };

  // Either of these finds all the matches. False if the sink has had enough before that.
  bool follow_chains(const Input& input);
  bool pass_by_build_rows(const Input& input);
  Batch beside(const Input& input, const JoinColumns& columns, uint32_t build_row) const;

  void leave_out_null_keys(const Rows& keys);
  void claim_chains();
  void check_residual(const Input& input);
  void settle_matches(const Input& input);
  void record_outcomes(const Input& input);
  void give_pairs(const Input& input);
  Selection matched_rows(const Input& input);
  Batch gather(const Input& input, const JoinColumns& columns);
  void give_probe_rows(const Input& input);
  Column marks(const Input& input) const;

  const JoinSpec& spec_;
  const JoinTable& table_;
  Sink sink_;

  RowBatch keys_;
  JoinPairs candidates_;
  JoinPairs matches_;
  bool matches_ascend_ = false;  // by probe row, and none has two
  Outcome outcomes_[batch_capacity];
  RowBuffer rows_;
  RowBuffer passed_;    // the residual
  RowBuffer partners_;  // build rows, by probe row
};

}  // namespace graft
