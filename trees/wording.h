#pragma once

// Pieces of messages for people.

#include <string>
#include <string_view>
#include <vector>

namespace graft {

// Cut to a length that suits a message, and never inside a character.
std::string shortened(std::string_view text);

// "a, b or c". There is at least one item.
std::string listed(std::vector<std::string> items, std::string_view conjunction);

// " Did you mean `a` or `b`?" with the candidates that are a slip away from `name`, else nothing.
// Of a dotted candidate, only the last part is compared.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace graft
