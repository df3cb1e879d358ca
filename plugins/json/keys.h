#pragma once

#include <absl/container/node_hash_map.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace graft::json {

// Numbers the keys of the objects in one place. These mostly come in the same order, so it tries
// the key that came next the last time before it hashes.
class Keys {
 public:
  static constexpr uint32_t none = UINT32_MAX;
  // How many keys a reader learns that it has no use for, so that it foresees those after them.
  static constexpr size_t max_unused = 4096;

  Keys() = default;
  Keys(Keys&&) = default;
  Keys& operator=(Keys&&) = default;

  size_t size() const { return names_.size(); }
  std::string_view name(size_t number) const { return names_[number].text; }

  uint32_t find(std::string_view key) const {
    const auto entry = numbers_.find(key);
    return entry == numbers_.end() ? none : entry->second;
  }

  // The number of a key that it has, or else the next one.
  uint32_t add(std::string_view key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, names_.size());
    if (is_new) names_.emplace_back(entry->first);
    return entry->second;
  }

  // As add(), for an item's key. `previous` is the number of the one before it in its object, or
  // none. Once it has `limit` keys, a new one gives none.
  [[gnu::always_inline]] uint32_t follow(std::string_view key, uint32_t previous,
                                         size_t limit = none) {
    const uint32_t guess = follower_of(previous);
    if (guess != none && names_[guess].is(key)) [[likely]]
      return guess;
    return look_up(key, previous, limit);
  }

 private:
  struct Name {
    using Head = std::array<uint64_t, 2>;

    explicit Name(std::string_view text) : text(text) {
      const size_t size = text.copy(reinterpret_cast<char*>(head.data()), sizeof head);
      std::memset(mask.data(), 0xFF, size);
    }

    // Most keys need neither a call nor a branch on their size.
    bool is(std::string_view key) const {
      Head other{};
      std::memcpy(other.data(), key.data(), sizeof other);
      const uint64_t differences = (key.size() ^ text.size()) | ((other[0] & mask[0]) ^ head[0]) |
                                   ((other[1] & mask[1]) ^ head[1]);
      return differences == 0 && (text.size() <= sizeof head || key == text);
    }

    std::string_view text;  // in `numbers_`
    Head head{};            // its first bytes
    Head mask{};
    uint32_t follower = none;
  };

  uint32_t& follower_of(uint32_t key) { return key == none ? first_ : names_[key].follower; }

  [[gnu::noinline]] uint32_t look_up(std::string_view key, uint32_t previous, size_t limit) {
    if (size() >= limit && !numbers_.contains(key)) return none;
    const uint32_t number = add(key);
    return follower_of(previous) = number;
  }

  absl::node_hash_map<std::string, uint32_t> numbers_;
  std::vector<Name> names_;
  uint32_t first_ = none;
};

}  // namespace graft::json
