#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "graft/trees/field.h"
#include "graft/trees/tree.h"

namespace graft {

// `exact` tells any two different trees apart. `brief` is for people who never see the internals:
// it leaves out such things as column ids.
enum class Detail : uint8_t { exact, brief };

// The tree on one line: `Add(Literal(1), Column(x))`, or as its kinds' GRAFT_SHOW write it.
std::string to_string(const Tree& tree, Detail detail = Detail::exact);

// One line for each node of the root's tree type, children indented. `note` may add text to a line.
std::string outline(const Tree& tree);
std::string outline(const Tree& tree, absl::FunctionRef<std::string(const Tree&)> note);

std::ostream& operator<<(std::ostream& out, const Tree& tree);

std::string value_text(const FieldType& type, const void* value);

// Collects the text of one node, for GRAFT_SHOW. Children are expanded later, from a work list.
// In an outline, a child that gets a line of its own prints as nothing.
class Printer {
 public:
  using Piece = std::variant<std::string, Tree>;

  explicit Printer(Detail detail) : detail_(detail) {}
  bool brief() const { return detail_ == Detail::brief; }

  // Takes anything that may be a field. Lists of trees are joined with commas.
  template <class T>
  Printer& operator<<(const T& value) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      pieces_.emplace_back(std::string(value));
    } else if constexpr (std::same_as<T, char>) {
      pieces_.emplace_back(std::string(1, value));
    } else if constexpr (AnyTree<T>) {
      pieces_.emplace_back(Tree(value));
    } else if constexpr (TreeList<T>) {
      for (const auto& element : value) *this << (&element == value.data() ? "" : ", ") << element;
    } else {
      *this << value_text(field_type<T>(), &value);
    }
    return *this;
  }

  std::vector<Piece> take() { return std::move(pieces_); }

 private:
  Detail detail_;
  std::vector<Piece> pieces_;
};

}  // namespace graft
