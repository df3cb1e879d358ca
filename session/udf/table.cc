#include "graft/session/udf/table.h"

#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/table_transform.h"
#include "graft/algebra/plans/fragment.h"

namespace graft::udf {
namespace {

class TableLambda final : public TableTransform {
 public:
  explicit TableLambda(TableCode code) : code_(std::move(code)) {}

  Plan apply(const Plan& input, const Attributes& columns, std::span<const Value> arguments,
             Context& context) const override {
    if (static_cast<bool>(input) != code_.input.has_value()) {
      throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                  fmt::format("`{}` takes {}.", code_.name,
                              input ? "no table" : "a table first, as in TABLE(t)"));
    }
    auto start = [start = code_.start, values = converted(arguments, context)](
                     uint64_t /*partition*/, Procedure::Emit emit) {
      return start(values, std::move(emit));
    };
    const Plan rows = code_.input ? FrameSelect(native::conformed(columns, *code_.input), input)
                                  : Values(Attributes(), Exprs());
    return map_partitions(std::make_shared<const Procedure>(code_.name, std::move(start), true),
                          code_.output, rows, context);
  }

 private:
  std::vector<Value> converted(std::span<const Value> arguments, Context& context) const {
    Exprs literals;
    for (const Value& value : arguments) literals.push_back(Literal(value));
    const auto types = Declaration{code_.name, code_.parameters}.resolve(literals).parameters;
    std::vector<Value> values;
    for (const Expr& literal : literals) {
      const Expr cast = cast_to(literal, types[values.size()]);
      values.push_back(context.get<const Evaluator>().evaluate(cast, context));
    }
    return values;
  }

  TableCode code_;
};

}  // namespace

void define_table(Module& module, TableCode code) {
  const std::string name = code.name;
  module.provide(name, std::make_shared<TableLambda>(std::move(code)));
}

}  // namespace graft::udf
