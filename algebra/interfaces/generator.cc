#include "graft/algebra/interfaces/generator.h"

namespace graft {
namespace {

class DefinedGenerator final : public Generator {
 public:
  DefinedGenerator(std::string_view name, Resolve resolve, BindKernel bind,
                   GeneratorOptions options)
      : name_(name), resolve_(std::move(resolve)), bind_(std::move(bind)), options_(options) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    Signature signature = resolve_(Arguments(name_, arguments));
    const DataType rows = signature.result;
    if (rows.is(TypeId::array) && rows.element().is(TypeId::structure)) return signature;
    throw internal_error(fmt::format("The generator `{}` gives no array of structs.", name_));
  }
  KernelPtr bind(const Binding& binding) const override { return bind_(binding); }
  GeneratorOptions options() const override { return options_; }

 private:
  std::string name_;
  Resolve resolve_;
  BindKernel bind_;
  GeneratorOptions options_;
};

}  // namespace

void define_generator(Module& module, Names names, const Resolve& resolve, const BindKernel& bind,
                      GeneratorOptions options) {
  for (const std::string_view name : names) {
    module.provide(name, std::make_shared<DefinedGenerator>(name, resolve, bind, options));
  }
}

}  // namespace graft
