#include "graft/algebra/plans/generate.h"

#include "graft/algebra/interfaces/generator.h"

namespace graft {
namespace {

const Generator* generator_of(const FunctionRef& function) {
  return dynamic_cast<const Generator*>(function.definition.get());
}

}  // namespace

Schema generated_schema(const Expr& generator) {
  Schema schema;
  if (generator_of(generator.as(GeneratorCall)->function)->options().numbered) {
    schema.push_back({"pos", TypeId::integer});
  }
  for (const Field& field : type_of(generator).element().fields()) {
    schema.push_back({field.name, field.type});
  }
  return schema;
}

bool generates(const Expr& generator, const Attributes& output) {
  const auto fits = [](const Field& field, const AttributeRef& column) {
    return column->type == field.type && column->nullable;
  };
  return generator.is(GeneratorCall) &&
         std::ranges::equal(generated_schema(generator), output, fits);
}

GRAFT_BEHAVIOUR(GeneratorCall) {
  if (!generator_of(node->function)) return;
  const Expr rows = Call(node->function, node->arguments);
  facts.type = type_of(rows);
  facts.nullable = true;
  facts.deterministic = deterministic(rows);
  facts.can_fail = can_fail(rows);
  facts.foldable = false;
}

GRAFT_BEHAVIOUR(Generate) {
  facts.resolved = generates(node->generator, node->output);
  facts.output.insert(facts.output.end(), node->output.begin(), node->output.end());
  if (deterministic(node->generator)) facts.passes[0] = output_ids(node->child);
  facts.estimate_rows = [](std::span<const double> rows) {
    constexpr double usual_rows = 4;
    return usual_rows * rows[0];
  };
}

GRAFT_BEHAVIOUR(GenerateExec) {
  facts.output = to_attributes(node->kept);
  facts.output.insert(facts.output.end(), node->output.begin(), node->output.end());
}

GRAFT_SHOW(GeneratorCall) { out << node->function.name << '(' << node->arguments << ')'; }

GRAFT_SHOW(Generate) {
  out << (node->outer ? "Generate outer " : "Generate ") << node->generator;
  out << ", [" << node->output << "] " << node->child;
}

GRAFT_SHOW(GenerateExec) {
  out << (node->outer ? "GenerateExec outer " : "GenerateExec ") << node->generator;
  out << ", [" << node->output << "], kept=[" << node->kept << "] " << node->child;
}

}  // namespace graft
