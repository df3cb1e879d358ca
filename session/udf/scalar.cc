#include "graft/session/udf/scalar.h"

#include "graft/algebra/plans/procedure.h"

namespace graft::udf {
namespace {

class LambdaFunction final : public ScalarFunction,
                             public Kernel,
                             public std::enable_shared_from_this<LambdaFunction> {
 public:
  LambdaFunction(Declaration declaration, ColumnFunction compute)
      : declaration_(std::move(declaration)), compute_(std::move(compute)) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    return declaration_.resolve(arguments);
  }
  KernelPtr bind(const Binding& /*binding*/) const override { return shared_from_this(); }

  Column run(std::span<const Column> arguments, size_t rows) const override {
    std::vector<uint32_t> kept;
    const bool drops = declaration_.drops_rows(arguments, rows, kept);
    const Selection chosen = drops ? Selection{kept.data(), kept.size()} : Selection::all(rows);
    if (chosen.size == 0) return repeat(Value::null(declaration_.result.type), rows);
    std::vector<Column> plain;
    for (const Column& argument : arguments) plain.push_back(flatten(argument, chosen));
    Column results = as_user_code(declaration_.name, [&] { return compute_(plain, chosen.size); });
    return drops ? native::with_nulls(results, kept, rows) : results;
  }

 private:
  Declaration declaration_;
  ColumnFunction compute_;
};

}  // namespace

void define_scalar(Module& module, Declaration declaration, ColumnFunction compute) {
  const std::string name = declaration.name;
  module.provide(name,
                 std::make_shared<LambdaFunction>(std::move(declaration), std::move(compute)));
}

void require_length(size_t results, size_t rows) {
  if (results == rows) return;
  throw std::length_error(fmt::format("it gave {} results for {} rows.", results, rows));
}

}  // namespace graft::udf
