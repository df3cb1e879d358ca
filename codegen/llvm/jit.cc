#include "graft/codegen/llvm/jit.h"

#include <absl/base/no_destructor.h>
#include <dlfcn.h>
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/TargetSelect.h>

#include <memory>
#include <mutex>
#include <utility>

#include "graft/codegen/llvm/loop_emitter.h"
#include "graft/codegen/llvm/optimize.h"
#include "graft/trees/error.h"

namespace graft::codegen {
namespace {

namespace orc = llvm::orc;

void check(llvm::Error error) {
  if (error) throw internal_error("LLVM failed: " + llvm::toString(std::move(error)));
}

template <class T>
T check(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

orc::JITTargetMachineBuilder this_machine() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto machine = check(orc::JITTargetMachineBuilder::detectHost());
  machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  machine.setRelocationModel(llvm::Reloc::PIC_);
  machine.setCodeModel(llvm::CodeModel::Small);
  // A fused multiply-add would round otherwise than the interpreter does.
  machine.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return machine;
}

// An LLVMContext never frees its constants and metadata, so it serves only so many loops.
struct Workshop {
  static constexpr size_t max_loops = 1000;

  llvm::LLVMContext context;
  KernelLibrary kernels{context};
  size_t loops = 0;
};

// One loop as optimized IR.
struct LoopModule {
  LoopModule(const Routine& routine, std::span<const InputForm> forms, Workshop& workshop,
             llvm::TargetMachine& machine)
      : module("loop", workshop.context), imports(workshop.kernels, module) {
    module.setDataLayout(machine.createDataLayout());
    module.setTargetTriple(machine.getTargetTriple());
    function = emit_loop(routine, forms, module, imports);
    imports.inline_all();
    optimize(*function, machine);
    for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
      global.removeDeadConstantUsers();
      if (global.use_empty()) global.eraseFromParent();
    }
  }

  llvm::Module module;
  KernelImports imports;
  llvm::Function* function;
};

class Jit {
 public:
  static Jit& instance() {
    static absl::NoDestructor<Jit> jit(this_machine());
    return *jit;
  }
  explicit Jit(orc::JITTargetMachineBuilder machine)
      : machine_(check(machine.createTargetMachine())),
        linker_(check(orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create())) {}

  MachineCode compile(const Routine& routine, std::span<const InputForm> forms) {
    const std::scoped_lock lock(mutex_);
    LoopModule loop(routine, forms, workshop(), *machine_);
    return link(check(orc::SimpleCompiler(*machine_)(loop.module)), loop.imports.addresses());
  }

  std::string print(const Routine& routine, std::span<const InputForm> forms) {
    const std::scoped_lock lock(mutex_);
    std::string text;
    llvm::raw_string_ostream(text) << *LoopModule(routine, forms, workshop(), *machine_).function;
    return text;
  }

 private:
  // Each loop has a library of its own, which can be unloaded.
  struct Linked {
    orc::JITDylib& library;
    LoopEntry entry = nullptr;
    ~Linked() { llvm::consumeError(library.getExecutionSession().removeJITDylib(library)); }
  };

  Workshop& workshop() {
    if (!workshop_ || ++workshop_->loops == Workshop::max_loops) {
      workshop_ = std::make_unique<Workshop>();
    }
    return *workshop_;
  }

  // What the kernels did not name is the C library's or the compiler's, such as __divti3.
  orc::SymbolMap resolve(const llvm::MemoryBuffer& object,
                         const llvm::StringMap<const void*>& known) const {
    orc::SymbolMap symbols;
    const auto file = check(llvm::object::ObjectFile::createObjectFile(object.getMemBufferRef()));
    for (const auto& symbol : file->symbols()) {
      if ((check(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) == 0) continue;
      const std::string name = check(symbol.getName()).str();
      const void* address =
          known.contains(name) ? known.at(name) : dlsym(RTLD_DEFAULT, name.c_str());
      if (!address) continue;
      symbols[linker_->mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                                 llvm::JITSymbolFlags::Exported};
    }
    return symbols;
  }

  MachineCode link(std::unique_ptr<llvm::MemoryBuffer> object,
                   const llvm::StringMap<const void*>& known) {
    const auto linked = std::make_shared<Linked>(
        linker_->getExecutionSession().createBareJITDylib("loop" + std::to_string(++libraries_)));
    check(linked->library.define(orc::absoluteSymbols(resolve(*object, known))));
    check(linker_->addObjectFile(linked->library, std::move(object)));
    linked->entry = check(linker_->lookup(linked->library, "loop")).toPtr<LoopEntry>();
    return {linked, &linked->entry};
  }

  std::mutex mutex_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::unique_ptr<orc::LLJIT> linker_;
  std::unique_ptr<Workshop> workshop_;
  size_t libraries_ = 0;
};

}  // namespace

MachineCode compile_routine(const Routine& routine, std::span<const InputForm> forms) {
  return Jit::instance().compile(routine, forms);
}

std::string optimized_ir(const Routine& routine, std::span<const InputForm> forms) {
  return Jit::instance().print(routine, forms);
}

}  // namespace graft::codegen
