#include "graft/plugins/regex/matcher.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "graft/algebra/data/search.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/trees/error.h"

namespace graft::regex {
namespace {

// ICU counts in ticks of 10,000 steps. A longer text gets more, so that a linear search ends.
constexpr int32_t least_ticks = 3'000;
constexpr int32_t bytes_per_tick = 100;
constexpr int32_t stack_bytes = 64 << 20;

std::optional<std::string> literal_of(std::string_view pattern) {
  if (pattern.size() == 2 && pattern[0] == '\\' && absl::ascii_ispunct(pattern[1]))
    return std::string(pattern.substr(1));
  if (pattern.find_first_of("\\^$.|?*+()[{") != pattern.npos || !functions::is_valid_utf8(pattern))
    return std::nullopt;
  return std::string(pattern);
}

}  // namespace

Regex::Regex(std::string_view pattern) : pattern_(pattern), literal_(literal_of(pattern)) {
  if (literal_) return;
  translation_ = translate(pattern);
  if (translation_.linear != Linear::never) {
    linear_ = std::make_unique<RE2>(translation_.for_re2, RE2::Quiet);
    if (!linear_->ok()) linear_.reset();  // too large for it
  }
  if (!linear_) backtracking();
}

const icu::RegexPattern& Regex::backtracking() const {
  std::call_once(compiled_, [&] {
    UErrorCode status = U_ZERO_ERROR;
    backtracking_.reset(
        icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(translation_.for_icu), 0, status));
  });
  if (backtracking_) return *backtracking_;
  throw Error("UNSUPPORTED_FEATURE",
              fmt::format("Graft does not support the regular expression '{}'. It is too large, "
                          "looks behind without a bound, or refers to a group that it lacks.",
                          pattern_));
}

const LinearSearch* Regex::tuned() const {
  constexpr uint32_t texts_before_tuning = 2000;
  if (texts_.load(std::memory_order_relaxed) < texts_before_tuning) {
    texts_.fetch_add(1, std::memory_order_relaxed);
    return nullptr;
  }
  static std::atomic<size_t> threads = 0;
  thread_local const size_t thread = threads++;
  Tuned& mine = tuned_[thread % tuned_.size()];
  absl::call_once(mine.made,
                  [&] { mine.search = std::make_unique<LinearSearch>(translation_.for_re2); });
  return mine.search.get();
}

void Matcher::start(std::string_view text, size_t groups) {
  const bool ascii = functions::is_ascii(text);
  if (!ascii && !functions::is_valid_utf8(text))
    text = repaired_ = functions::make_valid_utf8(text);
  text_ = text.empty() ? "" : text;
  from_ = 0;
  groups_.resize(groups);
  linear_ = regex_.always_linear() ||
            (regex_.linear_ && ascii && !text.ends_with('\n') && !text.ends_with('\r'));
  if (linear_ && !regex_.literal_ && !tuned_) tuned_ = regex_.tuned();
  if (linear_ && tuned_ && ascii && !tuned_->may_match(text_)) from_ = text_.size() + 1;
  if (linear_) return;

  if (regex_.translation_.needs_ascii && !ascii) {
    throw Error(
        "UNSUPPORTED_FEATURE",
        "Graft does not support a back reference that ignores case in a text that is not ASCII.");
  }
  UErrorCode status = U_ZERO_ERROR;
  if (!backtracker_) {
    backtracker_.reset(regex_.backtracking().matcher(status));
    if (!backtracker_) throw std::bad_alloc();
    backtracker_->setStackLimit(stack_bytes, status);
  }
  backtracker_->setTimeLimit(least_ticks + static_cast<int32_t>(text.size() / bytes_per_tick),
                             status);
  UText input = UTEXT_INITIALIZER;
  backtracker_->reset(utext_openUTF8(&input, text_.data(), std::ssize(text_), &status));
  utext_close(&input);
}

bool Matcher::next() {
  if (!linear_) return backtrack();
  if (from_ > text_.size()) return false;
  if (regex_.literal_) {
    const size_t at = find_bytes(text_.substr(from_), *regex_.literal_);
    if (at == text_.npos) return false;
    if (!groups_.empty()) groups_[0] = {text_.data() + from_ + at, regex_.literal_->size()};
  } else if (tuned_) {
    if (!tuned_->find(text_, from_, {groups_.data(), groups_.size()})) return false;
  } else if (!regex_.linear_->Match(text_, from_, text_.size(), RE2::UNANCHORED, groups_.data(),
                                    static_cast<int>(groups_.size()))) {
    return false;
  }
  if (groups_.empty()) return true;
  // After an empty match the search goes on at the next character.
  from_ = end();
  if (group().empty())
    from_ += std::max<size_t>(functions::first_characters(text_.substr(from_), 1).size(), 1);
  return true;
}

bool Matcher::backtrack() {
  UErrorCode status = U_ZERO_ERROR;
  const bool found = backtracker_->find(status) != 0;
  if (U_FAILURE(status)) {
    throw Error(
        "REGEX_TOO_COMPLEX",
        fmt::format("The regular expression '{}' backtracks too much on a text of {} bytes.",
                    regex_.pattern(), text_.size()));
  }
  for (int32_t i = 0; found && i < std::ssize(groups_); ++i) {
    const int64_t first = backtracker_->start64(i, status);
    groups_[i] = first < 0 ? "" : text_.substr(first, backtracker_->end64(i, status) - first);
  }
  return found;
}

}  // namespace graft::regex
