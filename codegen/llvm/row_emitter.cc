#include "graft/codegen/llvm/row_emitter.h"

#include <llvm/IR/MDBuilder.h>

#include <utility>

#include "graft/trees/error.h"

namespace graft::codegen {
namespace {

// An Int128 may lie at any multiple of 8.
llvm::Align alignment_of(const llvm::Type* type) {
  return llvm::Align(std::min<uint64_t>(type->getPrimitiveSizeInBits() / 8, 8));
}

}  // namespace

void RowEmitter::define(const Code& code, Operand operand) {
  known_.emplace(code, operand);
  known_in_order_.push_back(code);
}

Operand RowEmitter::emit(const Code& code) {
  if (const auto found = known_.find(code); found != known_.end()) return found->second;
  const Operand operand = compute(code);
  define(code, operand);
  return operand;
}

llvm::Value* RowEmitter::emit(const Flag& flag) {
  if (const auto found = known_.find(flag); found != known_.end()) return found->second.value;
  llvm::Value* value = compute(flag);
  known_.emplace(flag, Operand{value, nullptr});
  known_in_order_.push_back(flag);
  return value;
}

std::vector<Operand> RowEmitter::emit(const Codes& codes) {
  std::vector<Operand> operands;
  operands.reserve(codes.size());
  for (const Code& code : codes) operands.push_back(emit(code));
  return operands;
}

Operand RowEmitter::compute(const Code& code) {
  if (const auto* node = code.as(code::Constant)) return constant(node->value);
  if (const auto* node = code.as(Apply)) return apply(*node);
  if (const auto* node = code.as(code::If)) return choose(*node);
  if (const auto* node = code.as(code::Try)) return attempt(*node);
  if (const auto* node = code.as(code::Boolean)) {
    return {ir_.CreateZExt(emit(node->value), ir_.getInt8Ty()), emit(node->null)};
  }
  throw internal_error(std::string(code.kind().name) + " is not a kind of code.");
}

llvm::Value* RowEmitter::compute(const Flag& flag) {
  if (const auto* node = flag.as(code::Fixed)) return ir_.getInt1(node->value);
  if (const auto* node = flag.as(code::IsNull)) return emit(node->value).null;
  if (const auto* node = flag.as(code::Opposite)) return ir_.CreateNot(emit(node->flag));
  if (const auto* node = flag.as(code::Is)) {
    const auto [value, null] = emit(node->value);
    return ir_.CreateAnd(ir_.CreateNot(null),
                         node->wanted ? ir_.CreateIsNotNull(value) : ir_.CreateIsNull(value));
  }
  if (const auto* node = flag.as(code::Both)) {
    llvm::Value* left = emit(node->left);
    return ir_.CreateAnd(left, emit(node->right));
  }
  if (const auto* node = flag.as(code::Either)) {
    llvm::Value* left = emit(node->left);
    return ir_.CreateOr(left, emit(node->right));
  }
  throw internal_error(std::string(flag.kind().name) + " is not a kind of flag.");
}

Operand RowEmitter::constant(const Value& value) {
  llvm::Type* type = slot_type(value.type());
  llvm::Value* null = ir_.getInt1(value.is_null());
  if (value.type().storage() == Storage::string) {
    const StringRef text = value.is_null() ? StringRef() : StringRef(value.bytes());
    if (!text.is_inline()) throw internal_error("A long string cannot be a constant in code.");
    return {bytes({reinterpret_cast<const char*>(&text), sizeof text}), null};
  }
  if (value.is_null()) return {llvm::Constant::getNullValue(type), null};
  if (type->isFloatingPointTy()) return {llvm::ConstantFP::get(type, value.real()), null};
  const uint64_t words[] = {static_cast<uint64_t>(value.wide()),
                            static_cast<uint64_t>(value.wide() >> 64)};
  return {ir_.getInt(llvm::APInt(128, words).trunc(type->getIntegerBitWidth())), null};
}

Operand RowEmitter::apply(const ApplyNode& node) {
  const std::vector<Operand> arguments = emit(node.arguments);
  llvm::Type* type = slot_type(node.type);
  llvm::Value* result = local(type);
  ir_.CreateStore(llvm::Constant::getNullValue(type), result);
  llvm::Value* status = call(node.callee, arguments, environment_.arena, result);
  const auto is = [&](Status wanted) {
    return ir_.CreateICmpEQ(status, ir_.getInt8(static_cast<uint8_t>(wanted)));
  };
  llvm::BasicBlock* next = block("done");
  ir_.CreateCondBr(is(Status::failed), environment_.on_failure, next,
                   llvm::MDBuilder(ir_.getContext()).createUnlikelyBranchWeights());
  ir_.SetInsertPoint(next);
  return {read_slot(node.type, result), is(Status::null)};
}

llvm::Value* RowEmitter::call(const Callee& callee, std::span<const Operand> arguments,
                              llvm::Value* arena, llvm::Value* result) {
  llvm::Value* any_null = ir_.getFalse();
  llvm::Value* addresses = local(llvm::ArrayType::get(ir_.getPtrTy(), arguments.size()));
  for (unsigned i = 0; i < arguments.size(); ++i) {
    llvm::Value* address = arguments[i].value;
    if (!address->getType()->isPointerTy()) {
      address = local(address->getType());
      ir_.CreateStore(arguments[i].value, address);
    }
    ir_.CreateStore(address, ir_.CreateConstInBoundsGEP1_32(ir_.getPtrTy(), addresses, i));
    any_null = ir_.CreateOr(any_null, arguments[i].null);
  }

  llvm::BasicBlock* before = ir_.GetInsertBlock();
  llvm::BasicBlock* present = block("present");
  llvm::BasicBlock* after = block("called");
  ir_.CreateCondBr(any_null, after, present);
  ir_.SetInsertPoint(present);
  llvm::Value* returned =
      ir_.CreateCall(kernels_.import(callee.entry), {prepared(callee), arena, result, addresses});
  ir_.CreateBr(after);
  ir_.SetInsertPoint(after);
  llvm::PHINode* status = ir_.CreatePHI(ir_.getInt8Ty(), 2);
  status->addIncoming(ir_.getInt8(static_cast<uint8_t>(Status::null)), before);
  status->addIncoming(returned, present);
  return status;
}

Operand RowEmitter::choose(const code::IfNode& node) {
  llvm::Value* condition = emit(node.condition);
  if (const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    return emit(fixed->isOne() ? node.then : node.otherwise);
  }
  llvm::BasicBlock* then = block("then");
  llvm::BasicBlock* otherwise = block("else");
  llvm::BasicBlock* after = block("chosen");
  ir_.CreateCondBr(condition, then, otherwise);
  const Arm first = arm(node.then, then, after);
  return join(first, arm(node.otherwise, otherwise, after), after);
}

Operand RowEmitter::attempt(const code::TryNode& node) {
  llvm::BasicBlock* fallback = block("fallback");
  llvm::BasicBlock* after = block("tried");
  llvm::BasicBlock* outer = std::exchange(environment_.on_failure, fallback);
  const Arm first = arm(node.attempt, ir_.GetInsertBlock(), after);
  environment_.on_failure = outer;
  return join(first, arm(node.fallback, fallback, after), after);
}

RowEmitter::Arm RowEmitter::arm(const Code& code, llvm::BasicBlock* start,
                                llvm::BasicBlock* after) {
  const size_t known_before = known_in_order_.size();
  ir_.SetInsertPoint(start);
  const Arm result{emit(code), ir_.GetInsertBlock()};
  ir_.CreateBr(after);
  for (; known_in_order_.size() > known_before; known_in_order_.pop_back()) {
    known_.erase(known_in_order_.back());
  }
  return result;
}

Operand RowEmitter::join(const Arm& first, const Arm& second, llvm::BasicBlock* after) {
  if (first.result.value->getType() != second.result.value->getType()) {
    throw internal_error("The two sides of a choice in code differ in type.");
  }
  ir_.SetInsertPoint(after);
  const auto merge = [&](llvm::Value* Operand::* part) -> llvm::Value* {
    llvm::PHINode* merged = ir_.CreatePHI((first.result.*part)->getType(), 2);
    merged->addIncoming(first.result.*part, first.end);
    merged->addIncoming(second.result.*part, second.end);
    return merged;
  };
  return {merge(&Operand::value), merge(&Operand::null)};
}

llvm::Type* RowEmitter::slot_type(DataType type) const {
  switch (type.storage()) {
    case Storage::f32:
      return ir_.getFloatTy();
    case Storage::f64:
      return ir_.getDoubleTy();
    default:
      return ir_.getIntNTy(static_cast<unsigned>(8 * slot_size(type.storage())));
  }
}

llvm::Value* RowEmitter::read_slot(DataType type, llvm::Value* address) {
  if (type.storage() == Storage::string) return address;
  return ir_.CreateAlignedLoad(slot_type(type), address, alignment_of(slot_type(type)));
}

void RowEmitter::write_slot(llvm::Value* value, llvm::Value* address) {
  if (value->getType()->isPointerTy()) {
    const llvm::Align alignment(alignof(StringRef));
    ir_.CreateMemCpy(address, alignment, value, alignment, sizeof(StringRef));
  } else {
    ir_.CreateAlignedStore(value, address, alignment_of(value->getType()));
  }
}

llvm::AllocaInst* RowEmitter::local(llvm::Type* type) {
  llvm::BasicBlock& entry = ir_.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder(&entry, entry.begin()).CreateAlloca(type);
}

llvm::BasicBlock* RowEmitter::block(const char* name) {
  return llvm::BasicBlock::Create(ir_.getContext(), name, ir_.GetInsertBlock()->getParent());
}

llvm::Value* RowEmitter::bytes(std::string_view data) {
  llvm::GlobalVariable* global = ir_.CreateGlobalString(data, "constant", 0, nullptr, false);
  global->setAlignment(llvm::Align(alignof(Int128)));
  return global;
}

llvm::Value* RowEmitter::prepared(const Callee& callee) {
  if (!callee.constants.empty()) return bytes(callee.constants);
  if (!callee.prepared) return llvm::ConstantPointerNull::get(ir_.getPtrTy());
  return ir_.CreateLoad(
      ir_.getPtrTy(),
      ir_.CreateConstInBoundsGEP1_32(ir_.getPtrTy(), environment_.prepared, *callee.prepared));
}

}  // namespace graft::codegen
