#include "graft/codegen/llvm/kernel_library.h"

#include <dlfcn.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <filesystem>

namespace graft::codegen {
namespace {

// A longer kernel takes more time to compile than its call takes to run.
constexpr unsigned max_inlined_instructions = 250;

llvm::FunctionType* entry_type(llvm::LLVMContext& context) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  return llvm::FunctionType::get(llvm::Type::getInt8Ty(context),
                                 {pointer, pointer, pointer, pointer}, false);
}

}  // namespace

KernelLibrary::Source KernelLibrary::find(RowCall::Entry entry) {
  const auto* address = reinterpret_cast<const void*>(entry);
  const auto [place, is_new] = sources_.try_emplace(address);
  if (is_new) place->second = read(address);
  return place->second;
}

KernelLibrary::Source KernelLibrary::read(const void* entry) {
  Dl_info symbol{};
  if (dladdr(entry, &symbol) == 0 || symbol.dli_saddr != entry) return {};
  const auto [place, is_new] = modules_.try_emplace(symbol.dli_fname);
  if (is_new) {
    llvm::SMDiagnostic ignored;  // bitcode is optional
    const auto path = std::filesystem::path(symbol.dli_fname).replace_extension(".bc");
    place->second = llvm::getLazyIRFileModule(path.native(), ignored, context_);
  }
  llvm::Function* function = place->second ? place->second->getFunction(symbol.dli_sname) : nullptr;
  if (!function || llvm::errorToBool(function->materialize()) || function->empty() ||
      function->getInstructionCount() > max_inlined_instructions) {
    return {};
  }
  // It was built for any x86-64-v2, and is to be compiled for this processor.
  for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"}) {
    function->removeFnAttr(attribute);
  }
  return {function, dlopen(symbol.dli_fname, RTLD_NOW | RTLD_NOLOAD)};
}

// Stands in for the globals that an entry uses: tables are copied, and the rest is declared.
class KernelImports::Globals final : public llvm::ValueMaterializer {
 public:
  Globals(KernelImports& imports, void* library) : imports_(imports), library_(library) {}

  bool found_all() const { return found_all_; }

  llvm::Value* materialize(llvm::Value* value) override {
    auto* global = llvm::dyn_cast<llvm::GlobalValue>(value);
    if (!global) return nullptr;
    llvm::Module& module = imports_.module_;
    auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global);
    if (variable && variable->isConstant() && variable->hasInitializer() &&
        !variable->getInitializer()->needsRelocation()) {
      auto* copy = new llvm::GlobalVariable(module, variable->getValueType(), true,
                                            llvm::GlobalValue::PrivateLinkage,
                                            variable->getInitializer(), "table");
      copy->setAlignment(variable->getAlign());
      return copy;
    }
    const llvm::StringRef name = global->getName();
    auto* function = llvm::dyn_cast<llvm::Function>(global);
    if (!function || !function->isIntrinsic()) {
      const void* address = dlsym(library_, name.str().c_str());
      if (!address || global->isThreadLocal() ||
          imports_.addresses_.try_emplace(name, address).first->second != address) {
        found_all_ = false;
      }
    }
    if (!function) return module.getOrInsertGlobal(name, global->getValueType());
    return module.getOrInsertFunction(name, function->getFunctionType(), function->getAttributes())
        .getCallee();
  }

 private:
  KernelImports& imports_;
  void* library_;
  bool found_all_ = true;
};

llvm::Function* KernelImports::import(RowCall::Entry entry) {
  const auto* address = reinterpret_cast<const void*>(entry);
  llvm::Function*& function = imported_[address];
  if (function) return function;
  const auto declare = [&] {
    return llvm::Function::Create(entry_type(module_.getContext()),
                                  llvm::GlobalValue::ExternalLinkage, "kernel", module_);
  };

  if (const auto [source, library] = library_.find(entry); source) {
    function = declare();
    llvm::ValueToValueMapTy mapping;
    for (const llvm::Argument& argument : source->args()) {
      mapping[&argument] = function->getArg(argument.getArgNo());
    }
    Globals globals(*this, library);
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(function, source, mapping,
                            llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                            nullptr, &globals);
    if (globals.found_all()) return function;
    function->eraseFromParent();
  }
  function = declare();
  addresses_[function->getName()] = address;
  return function;
}

void KernelImports::inline_all() {
  for (const auto& [address, function] : imported_) {
    if (function->isDeclaration()) continue;
    for (llvm::User* call : llvm::make_early_inc_range(function->users())) {
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*llvm::cast<llvm::CallBase>(call), info);
    }
    if (function->use_empty()) function->eraseFromParent();
  }
  imported_.clear();
}

}  // namespace graft::codegen
