#include "graft/algebra/interfaces/higher_order.h"

#include "graft/session/session.h"
#include "graft/tests/session/testing.h"

namespace graft {
namespace {

// The example in docs/functions.md.
TEST(HigherOrder, APluginAddsOne) {
  Module module("twice");
  define_higher_order(
      module, {"twice"},
      {.shapes =
           [](const Arguments& values) { return std::vector<LambdaShape>{{{values.type(0)}}}; },
       .resolve =
           [](const Arguments& arguments) {
             const DataType type = arguments.type(0);
             return Signature{
                 .parameters = arguments.as({type, type}), .result = type, .gives_null = true};
           },
       .bind =
           [](const Binding&) {
             return [](std::span<const Column> values, std::span<const BoundLambda> lambdas,
                       size_t rows) {
               const Column once = lambdas[0](values, Selection::all(rows));
               return lambdas[0]({&once, 1}, Selection::all(rows));
             };
           }});
  Session session;
  session.add(std::move(module));

  const Result result = session.sql("SELECT sum(twice(id, v -> v * 2 + id)) FROM range(10)");
  EXPECT_EQ(result.rows().at(0).at(0), Value(int64_t{7 * 45}));
  EXPECT_THAT([&] { session.sql("SELECT twice(1, (a, b) -> a)"); },
              fails_with("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH"));
}

}  // namespace
}  // namespace graft
