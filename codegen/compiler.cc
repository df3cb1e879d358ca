#include "graft/codegen/compiler.h"

#include <absl/base/no_destructor.h>
#include <absl/container/flat_hash_map.h>

#include <mutex>
#include <utility>

#include "graft/codegen/llvm/jit.h"
#include "graft/codegen/lowering/lowering.h"

namespace graft::codegen {
namespace {

// Two generations: when the young one is full the old one goes, less what has been used since.
class CodeCache {
 public:
  using Key = std::pair<Routine, std::vector<InputForm>>;

  MachineCode find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    if (auto used = old_.extract(key)) young_.insert(std::move(used));
    const auto found = young_.find(key);
    return found == young_.end() ? nullptr : found->second;
  }

  void add(Key key, MachineCode code) {
    const std::scoped_lock lock(mutex_);
    if (young_.size() >= generation_size) old_ = std::exchange(young_, {});
    young_.emplace(std::move(key), std::move(code));
  }

 private:
  static constexpr size_t generation_size = 512;

  std::mutex mutex_;
  absl::flat_hash_map<Key, MachineCode> young_;
  absl::flat_hash_map<Key, MachineCode> old_;
};

CodeCache& code_cache() {
  static absl::NoDestructor<CodeCache> cache;
  return *cache;
}

class LlvmLoop final : public LoweredLoop {
 public:
  explicit LlvmLoop(Lowering lowering) : lowering_(std::move(lowering)) {}

  const Exprs& inputs() const override { return lowering_.inputs; }
  std::span<const void* const> prepared() const override { return lowering_.prepared; }

  MachineCode find(const std::vector<InputForm>& forms) const override {
    return code_cache().find({lowering_.routine, forms});
  }
  MachineCode compile(const std::vector<InputForm>& forms) const override {
    if (MachineCode known = find(forms)) return known;
    MachineCode code = compile_routine(lowering_.routine, forms);
    code_cache().add({lowering_.routine, forms}, code);
    return code;
  }
  std::string listing(const std::vector<InputForm>& forms) const override {
    return optimized_ir(lowering_.routine, forms);
  }

 private:
  Lowering lowering_;
};

class LlvmCompiler final : public LoopCompiler {
 public:
  std::unique_ptr<const LoweredLoop> lower(const LoopSpec& spec, Context& context) const override {
    return std::make_unique<LlvmLoop>(lower_loop(spec, context));
  }
};

}  // namespace

std::shared_ptr<LoopCompiler> llvm_compiler() { return std::make_shared<LlvmCompiler>(); }

}  // namespace graft::codegen
