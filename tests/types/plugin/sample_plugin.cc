#include "graft/tests/types/sample_types.h"

GRAFT_PLUGIN(module) {
  graft::define_type<samples::Point>(module);
  graft::define_type<samples::Word>(module);
  graft::define_type<samples::Depth>(module);
  graft::define_type<samples::Fraction>(module);
}
