#pragma once

#include <absl/container/flat_hash_map.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include <span>
#include <vector>

#include "graft/codegen/llvm/kernel_library.h"
#include "graft/codegen/routine.h"

namespace graft::codegen {

using IrBuilder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

// A Code's value in registers. A string is the address of its StringRef.
struct Operand {
  llvm::Value* value;
  llvm::Value* null;
};

// Emits the Codes and Flags of one row, at the builder's position.
class RowEmitter {
 public:
  struct Environment {
    llvm::Value* prepared;
    llvm::Value* arena;
    llvm::BasicBlock* on_failure;
  };
  RowEmitter(IrBuilder& ir, KernelImports& kernels, Environment environment)
      : ir_(ir), kernels_(kernels), environment_(environment) {}

  void define(const Code& code, Operand operand);
  Operand emit(const Code& code);
  llvm::Value* emit(const Flag& flag);
  std::vector<Operand> emit(const Codes& codes);

  // Calls an entry unless an argument is NULL, and gives its Status.
  llvm::Value* call(const Callee& callee, std::span<const Operand> arguments, llvm::Value* arena,
                    llvm::Value* result);

  llvm::Type* slot_type(DataType type) const;
  // The Operand::value for the slot at an address, and the way back.
  llvm::Value* read_slot(DataType type, llvm::Value* address);
  void write_slot(llvm::Value* value, llvm::Value* address);

  llvm::AllocaInst* local(llvm::Type* type);
  llvm::BasicBlock* block(const char* name);

 private:
  struct Arm {
    Operand result;
    llvm::BasicBlock* end;
  };

  Operand compute(const Code& code);
  llvm::Value* compute(const Flag& flag);
  Operand constant(const Value& value);
  Operand apply(const ApplyNode& node);
  Operand choose(const code::IfNode& node);
  Operand attempt(const code::TryNode& node);
  Arm arm(const Code& code, llvm::BasicBlock* start, llvm::BasicBlock* after);
  Operand join(const Arm& first, const Arm& second, llvm::BasicBlock* after);
  llvm::Value* bytes(std::string_view data);
  llvm::Value* prepared(const Callee& callee);

  IrBuilder& ir_;
  KernelImports& kernels_;
  Environment environment_;
  // What has been computed on every path to here. A flag has only a `value`.
  absl::flat_hash_map<Tree, Operand> known_;
  std::vector<Tree> known_in_order_;
};

}  // namespace graft::codegen
