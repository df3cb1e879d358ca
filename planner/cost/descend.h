#pragma once

#include <span>
#include <utility>
#include <vector>

namespace graft::planner {

// Recursion with its stack on the heap. `split(task)` gives a vector of subtasks, and once they are
// done, in order, `finish(task, results)` gives the task's own result.
template <class Result, class Task>
Result descend(Task root, auto&& split, auto&& finish) {
  struct Frame {
    Task task;
    size_t first_result = 0;
    bool was_split = false;
  };
  std::vector<Frame> frames;
  std::vector<Result> results;
  frames.reserve(16);
  frames.push_back({std::move(root)});
  while (!frames.empty()) {
    Frame& frame = frames.back();
    if (!std::exchange(frame.was_split, true)) {
      frame.first_result = results.size();
      std::vector<Task> subtasks = split(frame.task);
      for (size_t i = subtasks.size(); i-- > 0;) frames.push_back({std::move(subtasks[i])});
      continue;
    }
    Result result = finish(frame.task, std::span(results).subspan(frame.first_result));
    results.resize(frame.first_result);
    results.push_back(std::move(result));
    frames.pop_back();
  }
  return std::move(results.front());
}

// `node` with these in place of its children of the same tree type.
template <class Node>
Node with_children(const Node& node, std::span<Node> children) {
  if (children.empty()) return node;
  auto next = children.begin();
  return node.map_children([&](const Node& /*old*/) { return std::move(*next++); });
}

}  // namespace graft::planner
