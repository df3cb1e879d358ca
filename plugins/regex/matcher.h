#pragma once

#include <absl/base/call_once.h>
#include <absl/container/inlined_vector.h>
#include <re2/re2.h>
#include <unicode/regex.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/plugins/regex/java_syntax.h"
#include "graft/plugins/regex/linear_search.h"

namespace graft::regex {

// A compiled pattern in Java's syntax. Threads share it.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  const std::string& pattern() const { return pattern_; }
  // The names of the groups, from group 0 on.
  const std::vector<std::string>& groups() const { return translation_.groups; }
  // Whether it matches in linear time, and so without fail, whatever the text.
  bool always_linear() const {
    return literal_ || (linear_ && translation_.linear == Linear::always);
  }

 private:
  friend class Matcher;

  const icu::RegexPattern& backtracking() const;
  // This thread's, as threads that share an RE2 contend for its lock. Null for the first texts.
  const LinearSearch* tuned() const;

  struct Tuned {
    absl::once_flag made;
    std::unique_ptr<LinearSearch> search;
  };

  std::string pattern_;
  Translation translation_;
  std::optional<std::string> literal_;  // if the pattern matches just this text
  std::unique_ptr<RE2> linear_;
  mutable std::atomic<uint32_t> texts_ = 0;
  mutable std::array<Tuned, 32> tuned_;
  mutable std::once_flag compiled_;
  mutable std::unique_ptr<icu::RegexPattern> backtracking_;
};

// Goes through the matches in one text after another, on one thread. It uses RE2 where that is
// exact, and else ICU, which throws REGEX_TOO_COMPLEX rather than run away.
class Matcher {
 public:
  explicit Matcher(const Regex& regex) : regex_(regex) {}

  const Regex& regex() const { return regex_; }
  // Looks for the first `groups` groups only. The text must outlive the search.
  void start(std::string_view text, size_t groups = 1);
  bool next();

  // With U+FFFD for what was not UTF-8. Groups point into it.
  std::string_view text() const { return text_; }
  // Empty if the group took no part in the match.
  std::string_view group(size_t index = 0) const { return groups_[index]; }
  size_t begin() const { return groups_[0].data() - text_.data(); }
  size_t end() const { return begin() + groups_[0].size(); }

 private:
  bool backtrack();

  const Regex& regex_;
  std::string repaired_;
  std::string_view text_;
  size_t from_ = 0;
  bool linear_ = false;
  const LinearSearch* tuned_ = nullptr;
  absl::InlinedVector<std::string_view, 4> groups_;
  std::unique_ptr<icu::RegexMatcher> backtracker_;
};

}  // namespace graft::regex
