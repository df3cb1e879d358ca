#include "graft/algebra/interfaces/workers.h"

namespace graft {
namespace {

class ThisThread final : public Workers {
 public:
  size_t size() const override { return 1; }
  void for_each(size_t count, absl::FunctionRef<void(size_t, size_t)> work) const override {
    for (size_t item = 0; item < count; ++item) work(item, 0);
  }
  void check_cancelled() const override {}
};

}  // namespace

const Workers& workers_in(const Context& context) {
  static const ThisThread this_thread;
  const auto* workers = context.find<const Workers>();
  return workers ? *workers : this_thread;
}

}  // namespace graft
