#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <memory>

#include "graft/algebra/interfaces/function.h"

namespace graft::codegen {

// The bitcode beside loaded modules: libNAME.bc for libNAME.so. A function's body is read when it
// is first used, and kept.
class KernelLibrary {
 public:
  explicit KernelLibrary(llvm::LLVMContext& context) : context_(context) {}

  struct Source {
    const llvm::Function* function = nullptr;  // null if there is no bitcode that is worth inlining
    void* library = nullptr;                   // for dlsym
  };
  Source find(RowCall::Entry entry);

 private:
  Source read(const void* entry);

  llvm::LLVMContext& context_;
  llvm::StringMap<std::unique_ptr<llvm::Module>> modules_;
  llvm::DenseMap<const void*, Source> sources_;
};

// Brings row entries into the module of one loop.
class KernelImports {
 public:
  KernelImports(KernelLibrary& library, llvm::Module& module)
      : library_(library), module_(module) {}

  // A copy of the entry, or else a declaration.
  llvm::Function* import(RowCall::Entry entry);
  // Inlines the copies, and removes them.
  void inline_all();
  // Of what the module declares.
  const llvm::StringMap<const void*>& addresses() const { return addresses_; }

 private:
  class Globals;

  KernelLibrary& library_;
  llvm::Module& module_;
  llvm::SmallDenseMap<const void*, llvm::Function*> imported_;
  llvm::StringMap<const void*> addresses_;
};

}  // namespace graft::codegen
