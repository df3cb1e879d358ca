#pragma once

#include "graft/trees/cases.h"

namespace graft {
namespace detail {

template <class T, class Def>
struct Holding : AnyOf<T> {
  static KindSet required() { return kind_of<Def>().bit; }
};

}  // namespace detail

// As any<T>(), for a case that declines unless a node of this kind is in the tree:
// `e = any_holding<Expr>(Literal)`. A pass then skips the subtrees that have none.
template <AnyTree T, class Def>
auto any_holding(Def /*kind*/) {
  return detail::Holding<T, Def>{};
}

}  // namespace graft
