#pragma once

// Functions that take lambdas. A call has some values, and then its lambdas.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/arguments.h"

namespace graft {

// What a function passes to one of its lambdas.
struct LambdaShape {
  std::vector<DataType> parameters;
  size_t optional = 0;  // how many of the last ones a lambda may leave out
};

// A lambda, while its call works on one batch. Gives a plain column whose row i is its value for
// row i of `parameters`, as a part of row rows[i] of the batch. There may be any number of these,
// in any order.
using BoundLambda = std::function<Column(std::span<const Column> parameters, Selection rows)>;

// Gives the call's result for a batch. The values are plain. Threads share it.
using HigherOrderKernel = std::function<Column(std::span<const Column> values,
                                               std::span<const BoundLambda> lambdas, size_t rows)>;

struct HigherOrder {
  size_t values = 1;
  size_t lambdas = 1;
  size_t optional = 0;  // how many of the last lambdas a call may leave out
  // Sees only the values, before they are cast.
  std::function<std::vector<LambdaShape>(const Arguments&)> shapes;
  // These two see each lambda's body as one more argument, which is cast like the others. The
  // signature need not count what the bodies may do, and its `strict` means nothing.
  Resolve resolve;
  std::function<HigherOrderKernel(const Binding&)> bind;
};

void define_higher_order(Module& module, Names names, const HigherOrder& definition);

// What that registers.
class HigherOrderFunction final : public Function {
 public:
  HigherOrderFunction(std::string_view name, HigherOrder definition)
      : name_(name), definition_(std::move(definition)) {}

  size_t value_count() const { return definition_.values; }
  void check_count(std::span<const Expr> arguments) const;
  std::vector<LambdaShape> shapes(std::span<const Expr> values) const {
    return definition_.shapes({name_, values});
  }
  Signature resolve(std::span<const Expr> arguments) const override;
  HigherOrderKernel bind(const Binding& binding) const { return definition_.bind(binding); }

 private:
  std::string name_;
  HigherOrder definition_;
};

}  // namespace graft
