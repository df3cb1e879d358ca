#include "graft/algebra/interfaces/window_function.h"

#include "graft/rules/module.h"

namespace graft {
namespace {

class DefinedWindowFunction final : public WindowFunction {
 public:
  DefinedWindowFunction(std::string_view name, Resolve resolve, Traits traits,
                        RunWindowFunction run)
      : name_(name), resolve_(std::move(resolve)), traits_(traits), run_(std::move(run)) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    return resolve_({name_, arguments});
  }
  Traits traits() const override { return traits_; }
  Column run(const WindowRows& rows, std::span<const Column> arguments) const override {
    return run_(rows, arguments);
  }

 private:
  std::string name_;
  Resolve resolve_;
  Traits traits_;
  RunWindowFunction run_;
};

}  // namespace

void define_window(Module& module, std::string_view name, Resolve resolve,
                   WindowFunction::Traits traits, RunWindowFunction run) {
  module.provide(name, std::make_shared<DefinedWindowFunction>(name, std::move(resolve), traits,
                                                               std::move(run)));
}

}  // namespace graft
