#pragma once

// Whether two ways to run a query agree.

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graft/tools/check/trial.h"
#include "graft/trees/error.h"

namespace graft::check {

// What SQL determines of a query's answer.
struct Expectation {
  std::vector<Trust> columns{};
  bool ordered = false;
};

struct Answer {
  std::vector<DataType> types{};
  std::vector<Row> rows{};
  std::optional<Error> error{};
};

// Compares rows as bags unless they are ordered, and floats with a tolerance.
bool same_rows(const Answer& a, const Answer& b, const Expectation& expectation);

// For a query that draws random numbers: something that one side gives far more often.
struct Bias {
  std::string event;
  int runs;
  int first_count;
  int second_count;
};
// Each side is asked for many answers, by seed. Sides that agree are told apart about once in
// 10^11 events.
using Draw = absl::FunctionRef<Answer(uint64_t seed)>;
std::optional<Bias> find_bias(Draw first, Draw second, const Expectation& expectation);

// `(1, 'a')`, with `?` for what is arbitrary.
std::string row_text(const Row& row, const Expectation& expectation);

}  // namespace graft::check
