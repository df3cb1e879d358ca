#include "graft/trees/near_miss.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace graft {
namespace {

using Form = PatternInfo::Form;
using Shape = FieldType::Shape;

constexpr size_t most_matches = 4;

bool same(const Subject& a, const Subject& b) {
  if (a.type->shape == Shape::value) return a.type->equal(a.address, b.address);
  return std::ranges::equal(a.type->trees(a.address), b.type->trees(b.address));
}

// Backtracks as the compiled patterns do, but goes on after a match. It recurses over the pattern,
// never over the tree.
class Matcher {
 public:
  PatternOutcome run(const PatternInfo& pattern, const Tree& tree) {
    match(pattern, &tree, {}, 0, [&](size_t score) {
      if (outcome_.matches.empty()) outcome_ = {.parts_matched = score};
      outcome_.matches.push_back(bindings_);
    });
    return std::move(outcome_);
  }

 private:
  // The rest of the match, given the number of parts that have matched.
  using Rest = absl::FunctionRef<void(size_t score)>;

  void match(const PatternInfo& part, const void* subject, const std::string& path, size_t score,
             Rest rest) {
    if (outcome_.matches.size() == most_matches) return;
    const auto test = [&] {
      part.accepts(subject) ? rest(score + 1) : fail(part, subject, path, score);
    };
    switch (part.form) {
      case Form::anything:
        return rest(score);
      case Form::value:
      case Form::predicate:
        return test();
      case Form::capture:
        return bind(part, subject, path, score, rest);
      case Form::either:
        for (const PatternInfo& choice : part.parts) match(choice, subject, path, score, rest);
        return;
      case Form::node: {
        const Tree& node = *static_cast<const Tree*>(subject);
        if (!node || !node.kind().is(*part.kind)) return fail(part, subject, path, score);
        return match_fields(part, node, 0, path, score + 1, rest);
      }
      case Form::has:
      case Form::list:
        return part.type->shape == Shape::value ? test()
                                                : match_list(part, subject, path, score, rest);
    }
  }

  void bind(const PatternInfo& part, const void* subject, const std::string& path, size_t score,
            Rest rest) {
    const auto bound = std::ranges::find(bindings_, part.text, &Binding::name);
    if (bound == bindings_.end()) {
      bindings_.push_back({part.text, {part.type, subject}});
      match(part.parts[0], subject, path, score, rest);
      bindings_.pop_back();
    } else if (same(bound->subject, {part.type, subject})) {
      match(part.parts[0], subject, path, score + 1, rest);
    } else {
      fail(part, subject, path, score, bound->subject);
    }
  }

  void match_fields(const PatternInfo& pattern, const Tree& node, size_t index,
                    const std::string& path, size_t score, Rest rest) {
    if (index == pattern.parts.size()) return rest(score);
    const PatternInfo& part = pattern.parts[index];
    const FieldInfo& field = *std::ranges::find(pattern.kind->fields, part.field, &FieldInfo::name);
    match(part, node.field(field),
          absl::StrCat(path, path.empty() ? "" : ".", std::string(part.field)), score,
          [&](size_t next) { match_fields(pattern, node, index + 1, path, next, rest); });
  }

  void match_list(const PatternInfo& part, const void* subject, const std::string& path,
                  size_t score, Rest rest) {
    const auto elements = part.type->trees(subject);
    if (part.form == Form::list && elements.size() == part.parts.size()) {
      return match_elements(part, elements, 0, path, score + 1, rest);
    }
    // Stands unless some element comes further.
    fail(part, subject, path, score);
    for (size_t i = 0; part.form == Form::has && i < elements.size(); ++i) {
      match(part.parts[0], &elements[i], absl::StrCat(path, "[", i, "]"), score, rest);
    }
  }

  void match_elements(const PatternInfo& list, std::span<const Tree> elements, size_t index,
                      const std::string& path, size_t score, Rest rest) {
    if (index == elements.size()) return rest(score);
    match(list.parts[index], &elements[index], absl::StrCat(path, "[", index, "]"), score,
          [&](size_t next) { match_elements(list, elements, index + 1, path, next, rest); });
  }

  void fail(const PatternInfo& part, const void* subject, const std::string& path, size_t score,
            Subject earlier = {}) {
    if (!outcome_.matches.empty() || (outcome_.failed && score <= outcome_.parts_matched)) return;
    outcome_ = {score, &part, path, {part.type, subject}, earlier};
  }

  std::vector<Binding> bindings_;
  PatternOutcome outcome_;
};

}  // namespace

PatternOutcome try_pattern(const PatternInfo& pattern, const Tree& tree) {
  return Matcher().run(pattern, tree);
}

}  // namespace graft
