#pragma once

#include <utility>
#include <vector>

#include "graft/session/arrow/c_abi.h"

namespace graft::c_data {

// An ArrowSchema, ArrowArray or ArrowArrayStream that is released exactly once.
template <class T>
class Owned {
 public:
  Owned() = default;
  // Leaves `source` marked as released, which is how the interface moves a struct.
  explicit Owned(T* source) : value_(*source) { source->release = nullptr; }
  Owned(Owned&& other) noexcept : Owned(&other.value_) {}
  ~Owned() {
    if (value_.release) value_.release(&value_);
  }

  explicit operator bool() const { return value_.release != nullptr; }
  T* get() { return &value_; }
  T* operator->() { return &value_; }
  const T& operator*() const { return value_; }

  void move_to(T* out) { *out = std::exchange(value_, T{}); }

 private:
  T value_{};
};

// The `release` of a struct whose private data is a State.
template <class State, class T>
void release_state(T* exported) {
  delete static_cast<State*>(exported->private_data);
  exported->release = nullptr;
}

// The children of an exported struct. A consumer may move some out before it releases the parent.
template <class T>
class Children {
 public:
  void add(Owned<T> child) { owned_.push_back(std::move(child)); }
  // Called once, after the last add().
  void attach_to(T& parent) {
    for (Owned<T>& child : owned_) pointers_.push_back(child.get());
    parent.n_children = std::ssize(pointers_);
    parent.children = pointers_.data();
  }

 private:
  std::vector<Owned<T>> owned_;
  std::vector<T*> pointers_;
};

}  // namespace graft::c_data
