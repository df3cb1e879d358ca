#include "graft/codegen/llvm/loop_emitter.h"

#include <llvm/IR/MDBuilder.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "graft/codegen/llvm/row_emitter.h"
#include "graft/runtime/loops/compiler.h"

namespace graft::codegen {
namespace {

enum Parameter : uint8_t { inputs, prepared, rows, count, outputs, arena, state_arena };

llvm::Function* declare_loop(llvm::Module& module) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(module.getContext());
  llvm::Type* size = llvm::Type::getInt64Ty(module.getContext());
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(size, {pointer, pointer, pointer, size, pointer, pointer, pointer},
                              false),
      llvm::GlobalValue::ExternalLinkage, "loop", module);
  // A kernel that allocates may throw.
  function->setUWTableKind(llvm::UWTableKind::Default);
  // LLVM would make pow(8, x) into exp2(3 * x), which rounds otherwise than the interpreter does.
  function->addFnAttr("no-builtin-pow");
  const char* names[] = {"inputs", "prepared", "rows", "count", "outputs", "arena", "state_arena"};
  for (llvm::Argument& argument : function->args()) argument.setName(names[argument.getArgNo()]);
  return function;
}

class LoopEmitter {
 public:
  LoopEmitter(llvm::Module& module, KernelImports& kernels)
      : function_(declare_loop(module)),
        ir_(llvm::BasicBlock::Create(module.getContext(), "entry", function_),
            llvm::InstSimplifyFolder(module.getDataLayout())),
        exit_(llvm::BasicBlock::Create(module.getContext(), "exit", function_)),
        row_(ir_, kernels, {argument(prepared), argument(arena), exit_}) {}

  llvm::Function* emit(const ForEachRowNode& loop, std::span<const InputForm> forms) {
    std::vector<Source> sources;
    for (const Code& input : loop.inputs) sources.push_back(source(input, forms[sources.size()]));
    const Body body = open(loop.body);

    llvm::BasicBlock* entry = ir_.GetInsertBlock();
    llvm::BasicBlock* head = row_.block("head");
    llvm::BasicBlock* each = row_.block("row");
    ir_.CreateBr(head);
    ir_.SetInsertPoint(head);
    llvm::PHINode* position = ir_.CreatePHI(ir_.getInt64Ty(), 2, "position");
    ir_.CreateCondBr(ir_.CreateICmpULT(position, argument(count)), each, exit_);

    // All inputs are read here, where that is plainly safe, so that choices can lose their
    // branches.
    ir_.SetInsertPoint(each);
    llvm::Value* row = ir_.CreateZExt(element(ir_.getInt32Ty(), argument(rows), position),
                                      ir_.getInt64Ty(), "number");
    for (const Source& input : sources) row_.define(input.code, read(input, position, row));
    body.each_row(position, row);
    llvm::Value* next = ir_.CreateAdd(position, ir_.getInt64(1), "next");
    position->addIncoming(ir_.getInt64(0), entry);
    position->addIncoming(next, ir_.GetInsertBlock());
    ir_.CreateBr(head);

    ir_.SetInsertPoint(exit_);
    if (body.finish) body.finish();
    ir_.CreateRet(position);
    return function_;
  }

 private:
  // The fields of a LoopInput, loaded ahead of the loop.
  struct Source {
    Code code;
    InputForm form;
    llvm::Value* data;
    llvm::Value* nulls;
    llvm::Value* dictionary;
    llvm::Value* base;
  };
  // What remains to be emitted once a body has set itself up.
  struct Body {
    std::function<void(llvm::Value* position, llvm::Value* row)> each_row;
    std::function<void()> finish{};
  };

  llvm::Value* argument(Parameter parameter) const { return function_->getArg(parameter); }
  llvm::Value* address(llvm::Type* type, llvm::Value* array, llvm::Value* index) {
    return ir_.CreateInBoundsGEP(type, array, index);
  }
  llvm::Value* offset(llvm::Value* start, uint64_t bytes) {
    return address(ir_.getInt8Ty(), start, ir_.getInt64(bytes));
  }
  llvm::Value* element(llvm::Type* type, llvm::Value* array, llvm::Value* index) {
    return ir_.CreateLoad(type, address(type, array, index));
  }
  llvm::Value* output(uint64_t index) {
    return element(ir_.getPtrTy(), argument(outputs), ir_.getInt64(index));
  }

  llvm::Value* bounded(llvm::Value* load, const InputForm& form) {
    if (form.bits == 0) return load;
    const auto limit = llvm::APInt::getOneBitSet(load->getType()->getIntegerBitWidth(), form.bits);
    const llvm::APInt least = form.negative ? -limit : llvm::APInt::getZero(limit.getBitWidth());
    llvm::cast<llvm::Instruction>(load)->setMetadata(
        llvm::LLVMContext::MD_range, llvm::MDBuilder(ir_.getContext()).createRange(least, limit));
    return load;
  }

  Source source(const Code& input, const InputForm& form) {
    const auto field = [&](llvm::Type* type, size_t at) {
      const size_t start = input.as(Input)->index * sizeof(LoopInput);
      return ir_.CreateLoad(type, offset(argument(inputs), start + at));
    };
    return {input,
            form,
            field(ir_.getPtrTy(), offsetof(LoopInput, data)),
            field(ir_.getPtrTy(), offsetof(LoopInput, nulls)),
            field(ir_.getPtrTy(), offsetof(LoopInput, dictionary)),
            form.encoding == Encoding::packed
                ? bounded(field(ir_.getInt64Ty(), offsetof(LoopInput, base)), form)
                : nullptr};
  }

  Operand read(const Source& source, llvm::Value* position, llvm::Value* row) {
    const InputNode& input = *source.code.as(Input);
    const InputForm& form = source.form;
    llvm::Value* index = input.computed ? position : row;
    if (form.encoding == Encoding::constant) index = ir_.getInt64(0);
    llvm::Value* null = form.nullable
                            ? ir_.CreateIsNotNull(element(ir_.getInt8Ty(), source.nulls, index))
                            : ir_.getFalse();

    llvm::Type* type = row_.slot_type(input.type);
    llvm::Value* slots = source.data;
    if (form.code_size != 0) {
      llvm::Value* code = element(ir_.getIntNTy(8 * form.code_size), source.data, index);
      index = ir_.CreateZExt(code, ir_.getInt64Ty());
      if (source.base) return {ir_.CreateTrunc(ir_.CreateAdd(source.base, index), type), null};
      slots = source.dictionary;
    }
    return {bounded(row_.read_slot(input.type, address(type, slots, index)), form), null};
  }

  Body open(const Routine& body) {
    if (const auto* keep = body.as(Keep)) return open_keep(*keep);
    if (const auto* store = body.as(Store)) return open_store(*store);
    return open_update(*body.as(Update));
  }

  Body open_keep(const KeepNode& keep) {
    llvm::Value* numbers = output(0);
    llvm::Value* kept = row_.local(ir_.getInt64Ty());
    ir_.CreateStore(ir_.getInt64(0), kept);
    return {[=, this, &keep](llvm::Value*, llvm::Value* row) {
              llvm::Value* passes = ir_.CreateZExt(row_.emit(keep.condition), ir_.getInt64Ty());
              llvm::Value* so_far = ir_.CreateLoad(ir_.getInt64Ty(), kept);
              ir_.CreateStore(ir_.CreateTrunc(row, ir_.getInt32Ty()),
                              address(ir_.getInt32Ty(), numbers, so_far));
              ir_.CreateStore(ir_.CreateAdd(so_far, passes), kept);
            },
            [=, this] { ir_.CreateStore(ir_.CreateLoad(ir_.getInt64Ty(), kept), output(1)); }};
  }

  Body open_store(const StoreNode& store) {
    std::vector<llvm::Value*> targets;
    for (size_t i = 0; i < 2 * store.values.size(); ++i) targets.push_back(output(i));
    return {[=, this, &store](llvm::Value* position, llvm::Value*) {
      auto target = targets.begin();
      for (const Code& code : store.values) {
        const auto [value, null] = row_.emit(code);
        llvm::Type* type =
            value->getType()->isPointerTy() ? row_.slot_type(TypeId::string) : value->getType();
        row_.write_slot(value, address(type, *target++, position));
        ir_.CreateStore(ir_.CreateZExt(null, ir_.getInt8Ty()),
                        address(ir_.getInt8Ty(), *target++, position));
      }
    }};
  }

  // The states of a single group are copied to locals, and so stay in registers.
  Body open_update(const UpdateNode& update) {
    std::vector<const AccumulateNode*> steps;
    for (const Routine& step : update.steps) steps.push_back(step.as(Accumulate));
    const llvm::Align alignment(8);
    std::vector<llvm::Value*> locals;
    for (size_t i = 0; update.one_group && i < steps.size(); ++i) {
      locals.push_back(row_.local(llvm::ArrayType::get(ir_.getInt64Ty(), steps[i]->size / 8)));
      ir_.CreateMemCpy(locals[i], alignment, offset(output(0), steps[i]->offset), alignment,
                       steps[i]->size);
    }

    const auto each_row = [=, this](llvm::Value* position, llvm::Value*) {
      // A row that fails has changed no state.
      std::vector<std::vector<Operand>> arguments;
      for (const AccumulateNode* step : steps) arguments.push_back(row_.emit(step->arguments));
      llvm::Value* group =
          locals.empty() ? element(ir_.getPtrTy(), argument(outputs), position) : nullptr;
      for (size_t i = 0; i < steps.size(); ++i) {
        row_.call(steps[i]->callee, arguments[i], argument(state_arena),
                  group ? offset(group, steps[i]->offset) : locals[i]);
      }
    };
    const auto finish = [=, this] {
      for (size_t i = 0; i < locals.size(); ++i) {
        ir_.CreateMemCpy(offset(output(0), steps[i]->offset), alignment, locals[i], alignment,
                         steps[i]->size);
      }
    };
    return {each_row, finish};
  }

  llvm::Function* function_;
  IrBuilder ir_;
  llvm::BasicBlock* exit_;
  RowEmitter row_;
};

}  // namespace

llvm::Function* emit_loop(const Routine& loop, std::span<const InputForm> forms,
                          llvm::Module& module, KernelImports& kernels) {
  return LoopEmitter(module, kernels).emit(*loop.as(ForEachRow), forms);
}

}  // namespace graft::codegen
