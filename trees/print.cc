#include "graft/trees/print.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <optional>
#include <ostream>

#include "graft/trees/children.h"
#include "graft/trees/outline.h"
#include "graft/trees/punctuated_writer.h"
#include "graft/trees/walk.h"

namespace graft {
namespace {

constexpr std::string_view absent = "none";
constexpr std::string_view comma = ", ";

class TextWriter final : public detail::PunctuatedWriter {
 public:
  explicit TextWriter(bool quote_unclear_text)
      : PunctuatedWriter(comma), quote_unclear_text_(quote_unclear_text) {}

  bool is_text() const override { return true; }
  void null() override { item(absent); }
  void real(double value) override {
    std::array<char, 32> buffer{};
    const std::string digits(
        buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr);
    item(digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits);
  }
  void text(std::string_view value) override {
    const bool unclear = value.empty() || value == absent ||
                         value.find_first_of(",()[]\"\n") != std::string_view::npos;
    if (quote_unclear_text_ && unclear) {
      item('"' + absl::Utf8SafeCEscape(std::string(value)) + '"');
    } else {
      item(value);
    }
  }
  void key(std::string_view name) override { open(std::string(name) + ": "); }

 private:
  bool quote_unclear_text_;
};

// Other types that write text, such as enums, write their own notation.
bool holds_strings(const FieldType& type) {
  const std::string_view name = type.type_name;
  return name == typeid(std::string).name() || name == typeid(std::vector<std::string>).name() ||
         name == typeid(std::optional<std::string>).name();
}

// Writes trees on one line. In an outline, it leaves out the nodes of the outline's tree type.
class LineWriter {
 public:
  LineWriter(Detail detail, std::optional<size_t> outlined_type)
      : detail_(detail), outlined_type_(outlined_type) {}

  std::string write(const Tree& tree) {
    std::string line;
    bool after_own_line = false;
    expand(tree);
    while (!pending_.empty()) {
      Pieces& pieces = pending_.back();
      if (pieces.next == pieces.all.size()) {
        pending_.pop_back();
        continue;
      }
      const Printer::Piece& piece = pieces.all[pieces.next++];
      if (const auto* text = std::get_if<std::string>(&piece)) {
        if (!std::exchange(after_own_line, false) || *text != comma) line += *text;
      } else if (const Tree& child = std::get<Tree>(piece); has_own_line(child)) {
        after_own_line = true;
      } else {
        after_own_line = false;
        if (child) expand(child);
      }
    }
    return line;
  }

 private:
  struct Pieces {
    std::vector<Printer::Piece> all;
    size_t next = 0;
  };

  bool has_own_line(const Tree& tree) const {
    return tree && tree.kind().tree_id == outlined_type_;
  }

  void expand(const Tree& tree) {
    Printer out(detail_);
    if (tree.kind().show) {
      tree.kind().show(tree, out);
    } else {
      show_fields(tree, out);
    }
    pending_.push_back({out.take()});
  }

  void show_fields(const Tree& tree, Printer& out) const {
    out << tree.kind().name;
    bool any_shown = false;
    for (const FieldInfo& field : tree.kind().fields) {
      if (field.type->shape != FieldType::Shape::value &&
          std::ranges::any_of(detail::children_in(tree, field),
                              [&](const Tree& child) { return has_own_line(child); })) {
        continue;
      }
      out << (std::exchange(any_shown, true) ? comma : "(");
      show_field(tree, field, out);
    }
    if (any_shown) out << ')';
    if (tree.kind().fields.empty()) out << "()";
  }

  static void show_field(const Tree& tree, const FieldInfo& field, Printer& out) {
    if (field.type->shape == FieldType::Shape::value) {
      TextWriter writer(holds_strings(*field.type));
      field.type->write(writer, tree.field(field));
      out << writer.take();
      return;
    }
    const bool is_list = field.type->shape == FieldType::Shape::tree_list;
    const auto children = detail::children_in(tree, field);
    if (is_list) out << '[';
    for (const Tree& child : children) {
      if (&child != children.data()) out << comma;
      child ? out << child : out << absent;
    }
    if (is_list) out << ']';
  }

  Detail detail_;
  std::optional<size_t> outlined_type_;
  std::vector<Pieces> pending_;
};

// A line of an outline that is still to be written.
struct Branch {
  Tree tree;
  size_t depth = 0;
  bool last = true;          // among its siblings
  bool nested = false;       // then it is indented one level more than a child
  bool above_child = false;  // a nested tree with a child of its holder still to come
  std::optional<size_t> parent{};
};

std::string on_one_line(std::string text) {
  absl::StrReplaceAll({{"\n", "\\n"}}, &text);
  return text;
}

// The lines under a node: the nested trees that its own line holds, then its children.
std::vector<Branch> branches_under(const Branch& parent) {
  const size_t type = parent.tree.kind().tree_id;
  std::vector<Branch> nested;
  std::vector<Branch> children;
  const auto find_nested = [&](const Tree& node) {
    if (node.kind().tree_id != type) return Next::descend;
    nested.push_back({.tree = node, .depth = parent.depth + 2, .last = false, .nested = true});
    return Next::skip_children;
  };
  parent.tree.for_each_child([&](const Tree& child) {
    if (child.kind().tree_id == type) {
      children.push_back({.tree = child, .depth = parent.depth + 1, .last = false});
    } else if (child.size() > 1) {
      walk(child, find_nested, KindSet::all(), Scope::enter_nested);
    }
  });
  for (Branch& branch : nested) branch.above_child = !children.empty();
  if (!nested.empty()) nested.back().last = true;
  if (!children.empty()) children.back().last = true;
  std::ranges::move(children, std::back_inserter(nested));
  return nested;
}

// The left edge of an outline: which levels still have a line to come.
class Margin {
 public:
  std::string before(const Branch& branch) {
    if (branch.depth == 0) return "";
    levels_.resize(level_width * (branch.depth - (branch.nested ? 2 : 1)));
    if (branch.nested) levels_ += branch.above_child ? ":  " : "   ";
    std::string text = levels_.substr(0, level_width * deepest_indent);
    if (text.size() < levels_.size()) text += "(" + std::to_string(branch.depth) + ") ";
    levels_ += branch.last ? "   " : ":  ";
    return text + (branch.last ? "+- " : ":- ");
  }

 private:
  static constexpr size_t level_width = 3;
  // Deeper lines give their depth as a number, or a chain's outline would be quadratic in size.
  static constexpr size_t deepest_indent = 100;
  std::string levels_;
};

}  // namespace

std::string to_string(const Tree& tree, Detail detail) {
  return tree ? LineWriter(detail, std::nullopt).write(tree) : std::string(absent);
}

std::string outline(const Tree& tree) {
  return outline(tree, [](const Tree& /*node*/) { return std::string(); });
}

std::string outline(const Tree& tree, absl::FunctionRef<std::string(const Tree&)> note) {
  if (!tree) return to_string(tree) + '\n';
  std::string text;
  for (const OutlineLine& line : outline_lines(tree)) {
    const std::string added = on_one_line(note(line.node));
    absl::StrAppend(&text, line.margin, line.text,
                    added.empty() || added.starts_with(' ') ? "" : " ", added, "\n");
  }
  return text;
}

std::vector<OutlineLine> outline_lines(const Tree& tree) {
  return outline_lines(tree, [](const Tree& /*node*/) { return true; });
}

std::vector<OutlineLine> outline_lines(const Tree& tree,
                                       absl::FunctionRef<bool(const Tree&)> open) {
  LineWriter writer(Detail::exact, tree.kind().tree_id);
  Margin margin;
  std::vector<OutlineLine> lines;
  std::vector<Branch> pending{{.tree = tree}};
  while (!pending.empty()) {
    const Branch branch = std::move(pending.back());
    pending.pop_back();
    std::string text = writer.write(branch.tree);
    absl::StripTrailingAsciiWhitespace(&text);
    auto below = branches_under(branch);
    const bool folded = !open(branch.tree) && !below.empty();
    if (folded) below.clear();
    for (Branch& child : below) child.parent = lines.size();
    lines.push_back({branch.tree, branch.parent, branch.nested, folded, margin.before(branch),
                     on_one_line(std::move(text))});
    std::move(below.rbegin(), below.rend(), std::back_inserter(pending));
  }
  return lines;
}

std::ostream& operator<<(std::ostream& out, const Tree& tree) { return out << to_string(tree); }

std::string value_text(const FieldType& type, const void* value) {
  TextWriter writer(false);
  type.write(writer, value);
  return writer.take();
}

}  // namespace graft
