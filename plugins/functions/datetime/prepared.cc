#include "graft/plugins/functions/datetime/prepared.h"

#include <fmt/format.h>

#include <string>

#include "graft/algebra/data/text.h"

namespace graft::functions {
namespace {

Error invalid_zone(std::string_view name) {
  return {
      "INVALID_TIMEZONE",
      fmt::format("'{}' is neither a region like Europe/Paris nor an offset like +01:00.", name)};
}

}  // namespace

PatternArgument::PatternArgument(const Binding& binding, size_t index, DatetimePattern::Use use)
    : index_(index), use_(use) {
  if (index >= binding.arguments.size()) {
    constant_.emplace("yyyy-MM-dd HH:mm:ss", use);
  } else if (const Value* pattern = constant_value(binding.arguments[index])) {
    constant_.emplace(pattern->bytes(), use);
  }
}

const DatetimePattern* PatternArgument::get(Slots slots, size_t row) const {
  if (constant_) return &*constant_;
  thread_local struct {
    std::string text;
    DatetimePattern::Use use{};
    std::optional<DatetimePattern> pattern;
  } last;
  const std::string_view text = Variadic<std::string_view>{slots, row}[index_];
  try {
    if (!last.pattern || last.text != text || last.use != use_) {
      last = {std::string(text), use_, DatetimePattern(text, use_)};
    }
    return &*last.pattern;
  } catch (const Error&) {
    return nullptr;
  }
}

std::optional<Error> PatternArgument::error(const Failure& failure) const {
  try {
    if (!constant_) DatetimePattern(failure.arguments[index_].bytes(), use_);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

ZoneArgument::ZoneArgument(const Binding& binding, size_t index, Clock otherwise) : index_(index) {
  if (index >= binding.arguments.size()) {
    constant_ = otherwise;
  } else if (const Value* name = constant_value(binding.arguments[index])) {
    const Clock* clock = look_up(name->bytes());
    if (!clock) throw invalid_zone(name->bytes());
    constant_ = *clock;
  }
}

const Clock* ZoneArgument::look_up(std::string_view name) {
  thread_local std::string last_name;
  thread_local std::optional<Clock> last;
  if (!last || last_name != name) {
    const auto zone = parse_time_zone(name);
    if (!zone) return nullptr;
    last_name = name;
    last.emplace(*zone);
  }
  return &*last;
}

std::optional<Error> ZoneArgument::error(const Failure& failure) const {
  if (constant_ || look_up(failure.arguments[index_].bytes())) return std::nullopt;
  return invalid_zone(failure.arguments[index_].bytes());
}

}  // namespace graft::functions
