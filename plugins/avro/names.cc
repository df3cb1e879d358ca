#include "graft/plugins/avro/names.h"

#include <absl/strings/ascii.h>

#include "graft/plugins/avro/fault.h"

namespace graft::avro {

void NameIndex::add(std::string_view name, size_t position) {
  exact_.emplace(name, position);
  const auto [entry, is_new] = folded_.emplace(absl::AsciiStrToLower(name), position);
  if (!is_new) entry->second = ambiguous;
}

std::optional<size_t> NameIndex::find(std::string_view name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  const auto found = folded_.find(absl::AsciiStrToLower(name));
  if (found == folded_.end()) return std::nullopt;
  if (found->second != ambiguous) return found->second;
  throw Fault("AMBIGUOUS_REFERENCE_TO_FIELDS",
              fmt::format("several fields differ from `{}` only in letter case", name));
}

}  // namespace graft::avro
