#include "graft/rules/ordering.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "graft/trees/error.h"

namespace graft::detail {

Ordering::Ordering(std::vector<std::string> labels, size_t fixed) : fixed_(fixed) {
  for (std::string& label : labels) items_.push_back({std::move(label)});
  for (size_t i = 1; i < fixed; ++i) require(i - 1, i);
}

void Ordering::put_after(size_t item, size_t other) {
  require(other, item);
  if (!std::exchange(items_[item].anchored, true)) items_[other].just_after.push_back(item);
}

void Ordering::put_before(size_t item, size_t other) {
  require(item, other);
  if (!std::exchange(items_[item].anchored, true)) items_[other].just_before.push_back(item);
}

void Ordering::require(size_t earlier, size_t later) {
  items_[later].prerequisites.push_back(earlier);
}

std::vector<size_t> Ordering::solve() {
  std::vector<size_t> placed;
  for (size_t i = fixed_; i < items_.size(); ++i) placed.push_back(i);
  placed = by_label(std::move(placed));

  for (size_t i = 0; i < fixed_; ++i) emit_with_neighbours(i);
  for (const size_t item : placed) {
    if (!items_[item].anchored) emit_with_neighbours(item);
  }
  // What is left is anchored to each other.
  for (const size_t item : placed) emit(item);
  return std::move(order_);
}

std::vector<size_t> Ordering::by_label(std::vector<size_t> items) const {
  std::ranges::sort(items, [&](size_t a, size_t b) {
    return std::tie(items_[a].label, a) < std::tie(items_[b].label, b);
  });
  return items;
}

void Ordering::emit_with_neighbours(size_t item) {
  for (const size_t other : by_label(items_[item].just_before)) emit_with_neighbours(other);
  emit(item);
  for (const size_t other : by_label(items_[item].just_after)) emit_with_neighbours(other);
}

void Ordering::emit(size_t item) {
  if (items_[item].emitted) return;
  if (auto step = std::ranges::find(waiting_, item); step != waiting_.end()) {
    std::string cycle;
    for (; step != waiting_.end(); ++step) cycle += items_[*step].label + " comes after ";
    throw Error("INVALID_PLACEMENT",
                "The placements form a cycle: " + cycle + items_[item].label + ".");
  }
  waiting_.push_back(item);
  for (const size_t other : by_label(items_[item].prerequisites)) emit(other);
  waiting_.pop_back();
  items_[item].emitted = true;
  order_.push_back(item);
}

}  // namespace graft::detail
