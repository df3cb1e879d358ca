#include "graft/session/frame/over.h"

#include "graft/algebra/expressions/unresolved_window.h"
#include "graft/session/frame/deferred.h"

namespace graft {
namespace {

using Spec = Ref<WindowSpecKind>;

Expr frame_bound(Over::Bound bound, FrameSide without_end) {
  if (!bound) return FrameBound(without_end, Expr());
  if (*bound == 0) return FrameBound(FrameSide::current, Expr());
  const Int128 distance = *bound < 0 ? -Int128{*bound} : *bound;
  return FrameBound(*bound < 0 ? FrameSide::preceding : FrameSide::following,
                    Literal(integer_value(distance, distance > INT32_MAX ? 8 : 4)));
}

Expr framed(const Expr& spec, FrameUnit unit, Over::Bound start, Over::Bound end) {
  return Spec(spec).with(WindowSpec.unit = unit,
                         WindowSpec.start = frame_bound(start, FrameSide::preceding),
                         WindowSpec.end = frame_bound(end, FrameSide::following));
}

}  // namespace

Over::Over() : spec_(WindowSpec(Exprs(), Exprs(), FrameUnit::range, Expr(), Expr())) {}

Over Over::partitioned(const Cols& keys) const {
  return Over(Spec(spec_).with(WindowSpec.partition = frames::spread(keys)));
}
Over Over::ordered(const Cols& keys) const {
  return Over(Spec(spec_).with(WindowSpec.order = frames::sort_keys(keys)));
}
Over Over::rows(Bound start, Bound end) const {
  return Over(framed(spec_, FrameUnit::rows, start, end));
}
Over Over::range(Bound start, Bound end) const {
  return Over(framed(spec_, FrameUnit::range, start, end));
}

}  // namespace graft
