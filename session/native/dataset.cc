#include "graft/session/native/dataset.h"

#include "graft/session/frame/frame.h"
#include "graft/session/state.h"

namespace graft::native {

DataFrame conformed(const DataFrame& rows, const RowShape& shape) {
  const frames::Frame& frame = rows.frame();
  return frame.then(FrameSelect(conformed(frame.visible(), shape), frame.input()));
}

DataFrame through(const DataFrame& rows, const Schema& output, Procedure::Start start) {
  const auto procedure = std::make_shared<const Procedure>("dataset", std::move(start));
  return rows.frame().then([&](const Job& job) {
    return map_partitions(procedure, output, rows.frame().input(), job.context());
  });
}

DataFrame by_key(const DataFrame& pairs) {
  constexpr size_t partitions_per_worker = 8;
  return pairs.repartition(partitions_per_worker * pairs.frame().session()->workers.size(), "_1");
}

}  // namespace graft::native
