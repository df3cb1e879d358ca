#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace graft::detail {

// Puts items in a line, each as near to its anchor as the requirements allow. Ties go by label, so
// the order of the calls changes nothing.
class Ordering {
 public:
  // The first `fixed` items keep their order. Any other without an anchor goes to the end.
  Ordering(std::vector<std::string> labels, size_t fixed);

  // Requires `item` to be on one side of `other`. The first such call anchors it there.
  void put_after(size_t item, size_t other);
  void put_before(size_t item, size_t other);
  void require(size_t earlier, size_t later);

  // The items in order. Throws on a cycle, naming all that take part.
  std::vector<size_t> solve();

 private:
  struct Item {
    std::string label;
    bool anchored = false;
    bool emitted = false;
    std::vector<size_t> just_before{};
    std::vector<size_t> just_after{};
    std::vector<size_t> prerequisites{};
  };

  std::vector<size_t> by_label(std::vector<size_t> items) const;
  void emit_with_neighbours(size_t item);
  void emit(size_t item);

  std::vector<Item> items_;
  size_t fixed_;
  std::vector<size_t> waiting_;  // for their prerequisites
  std::vector<size_t> order_;
};

}  // namespace graft::detail
