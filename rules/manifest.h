#pragma once

// The categories that a manifest has beside those of extensions.

#include <string_view>

namespace graft::detail {

// One module alone may have each of these keys.
inline constexpr std::string_view phase_category = "phase";
inline constexpr std::string_view step_prefix =
    "step:";  // a rule or a batch, in its own letter case

// These say that the module adds to what another has.
inline constexpr std::string_view anchor_prefix = "anchor:";  // it places something by that step
inline constexpr std::string_view contract_category = "contract";  // for that phase

}  // namespace graft::detail
