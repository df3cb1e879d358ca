#include "graft/tools/check/steering.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/tools/check/values.h"

namespace graft::check {
namespace {

using Shape = PatternInfo::Form;

class Reader {
 public:
  explicit Reader(Session& session)
      : session_(session), known_(session.registry().names<Function>()) {}

  void read(const PatternInfo& pattern) {
    if (pattern.form == Shape::value) read_word(pattern.text);
    if (pattern.kind == &kind_of(Call) || pattern.kind == &kind_of(AggregateCall))
      read_call(pattern);
    for (const PatternInfo& part : pattern.parts) read(part);
  }

  // A guard is code, but its strings and numbers say much of what it wants.
  void read_guard(std::string_view guard) {
    bool quoted = false;
    for (const std::string_view piece : absl::StrSplit(guard, '"')) {
      if (std::exchange(quoted, !quoted)) {
        read_word(std::string(piece));
        continue;
      }
      for (const std::string_view word : absl::StrSplit(piece, absl::ByAnyChar(" ()<>=!,{}"))) {
        if (double number = 0; absl::SimpleAtod(word, &number)) add(number);
      }
    }
  }

  Steering finish() {
    const Job job = session_.start();
    for (const auto& [name, arguments] : functions_) {
      for (Form& form : forms_of_function(name, arguments, job.context())) {
        steering_.forms.push_back(std::move(form));
      }
    }
    return std::move(steering_);
  }

 private:
  void add(const Value& value) {
    for (const Value& near : values_around(value)) steering_.values.push_back(near);
  }

  // A function's name, or a value as it prints.
  void read_word(std::string word) {
    if (word.size() > 1 && word.front() == '"') word = word.substr(1, word.size() - 2);
    if (std::ranges::binary_search(known_, word)) {
      functions_[word] = 3;
      return;
    }
    try {
      const Result result = session_.sql("SELECT " + word);
      for (const Row& row : result.rows()) add(row[0]);
    } catch (const Error&) {
      add(word);
    }
  }

  // A call whose function is open or tested may be of any that fits.
  void read_call(const PatternInfo& call) {
    Random random(0);
    const Wish function = Wish(call, random).at("function", random);
    if (function.is(Shape::value)) return;
    for (const std::string& name : known_) {
      if (!function.allows(FunctionRef(name, session_.registry().find<Function>(name)))) continue;
      functions_.try_emplace(name, 2);
    }
  }

  Session& session_;
  std::vector<std::string> known_;
  std::map<std::string, size_t> functions_;  // with the most arguments to try
  Steering steering_;
};

}  // namespace

Wish::Wish(const PatternInfo& pattern, Random& random) : part_(&pattern) {
  while (is(Shape::capture) || is(Shape::either)) {
    if (is(Shape::capture)) names_.push_back(part_->text);
    part_ = &part_->parts[random.below(part_->parts.size())];
  }
  // The printer names every column.
  if (asks_for("Alias") || asks_for("UnresolvedAlias")) *this = at("child", random);
}

bool Wish::asks_for(std::string_view name) const {
  if (!kind() || kind()->create) return kind() && kind()->name == name;
  const Kind* member = find_kind("graft::" + std::string(name));
  return member && member->is(*kind());
}

Wish Wish::at(std::string_view path, Random& random) const {
  if (!part_) return {};
  const auto [step, rest] =
      std::pair<std::string_view, std::string_view>(absl::StrSplit(path, absl::MaxSplits('.', 1)));
  const PatternInfo* found = nullptr;
  if (size_t index = 0; absl::SimpleAtoi(step, &index)) {
    if (is(Shape::list) && index < size()) found = &part_->parts[index];
    if (is(Shape::has) && random.percent(index == 0 ? 70 : 50)) found = part_->parts.data();
  } else if (kind()) {
    const auto field = std::ranges::find(part_->parts, step, &PatternInfo::field);
    if (field != part_->parts.end()) found = &*field;
  }
  if (!found) return {};
  const Wish next(*found, random);
  return rest.empty() ? next : next.at(rest, random);
}

Steering Steering::of(const Rule& rule, Session& session) {
  Reader reader(session);
  std::vector<PatternInfo> patterns;
  for (const auto& one : rule.cases()) {
    reader.read(patterns.emplace_back(one->pattern()));
    reader.read_guard(one->source().guard);
  }
  Steering steering = reader.finish();
  steering.patterns = std::move(patterns);
  return steering;
}

}  // namespace graft::check
