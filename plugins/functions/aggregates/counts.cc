#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {

struct Counter {
  static constexpr bool never_null = true;

  struct State {
    int64_t count;
  };
  void merge(State& into, const State& from) const { into.count += from.count; }
  Status finish(int64_t& out, const State& state) const {
    out = state.count;
    return Status::ok;
  }
};

struct Count : Counter {
  void update(State& state) const { ++state.count; }
};

struct CountIf : Counter {
  void update(State& state, bool condition) const { state.count += condition ? 1 : 0; }
};

namespace {

Signature resolve_count(const Arguments& arguments) {
  arguments.expect_count(1, Arguments::any_number);
  return {.parameters = arguments.types(),
          .result = TypeId::bigint,
          .never_null = true,
          .can_fail = false};
}

}  // namespace

void define_counts(Module& module) {
  define_aggregate(module, {"count"}, resolve_count, accumulator_of<Count>);
  define_aggregate<Count>(module, {"regr_count"}, {TypeId::float64, TypeId::float64},
                          TypeId::bigint);
  define_aggregate<CountIf>(module, {"count_if"}, {TypeId::boolean}, TypeId::bigint);
}

}  // namespace graft::functions
