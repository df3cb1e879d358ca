// Simplifies and differentiates a formula: calculator [--trace] "d(x * x + 3 * x, x)"

#include <iostream>

#include "formula.h"
#include "graft/rules/registry.h"

using namespace graft;

namespace {

struct PrintFirings final : Tracer {
  void fired(const Attempt& attempt, const Case& /*which*/, const Tree& before,
             const Tree& after) override {
    std::cout << attempt.step.rule.name() << ": " << before << " => " << after << '\n';
  }
};

}  // namespace

int main(int argc, char** argv) try {
  const bool trace = argc > 1 && std::string_view(argv[1]) == "--trace";
  if (argc != 2 + trace) throw std::invalid_argument("usage: calculator [--trace] FORMULA");

  Registry registry;
  registry.add(calculator::calculation());

  PrintFirings tracer;
  const RunOptions options{.tracer = trace ? &tracer : nullptr};
  Context context;
  context.provide(options);

  const Tree formula = calculator::parse(argv[argc - 1]);
  std::cout << registry.require_phase("calculation")->run(formula, context) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
