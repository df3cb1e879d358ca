#pragma once

#include <absl/container/node_hash_map.h>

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

  Keys() = default;
  Keys(Keys&&) = default;
  Keys& operator=(Keys&&) = default;

  size_t size() const { return names_.size(); }
  std::string_view name(size_t number) const { return names_[number].text; }

  // The number of a key that it has, or else the next one.
  uint32_t add(std::string_view key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, names_.size());
    if (is_new) {
      Name& name = names_.emplace_back();
      name.text = entry->first;
      key.copy(reinterpret_cast<char*>(&name.head), sizeof name.head);
    }
    return entry->second;
  }

  // For an item's key. `previous` is the number of the one before it in its object, or none.
  [[gnu::always_inline]] uint32_t find(std::string_view key, uint32_t previous) {
    uint32_t& guess = previous == none ? first_ : names_[previous].follower;
    if (guess != none && names_[guess].is(key)) [[likely]]
      return guess;
    return guess = look_up(key);
  }

 private:
  struct Name {
    // A word at a time, since a call to memcmp would cost more than the comparison.
    bool is(std::string_view key) const {
      const size_t size = text.size();
      if (key.size() != size) return false;
      if (size < 8) return (word(key, 0) & ((uint64_t{1} << 8 * size) - 1)) == head;
      for (size_t at = 0; at + 8 < size; at += 8) {
        if (word(key, at) != word(text, at)) return false;
      }
      return word(key, size - 8) == word(text, size - 8);
    }
    static uint64_t word(std::string_view text, size_t offset) {
      uint64_t bytes = 0;
      std::memcpy(&bytes, text.data() + offset, sizeof bytes);
      return bytes;
    }

    std::string_view text;  // in `numbers_`
    uint64_t head = 0;      // its first word
    uint32_t follower = none;
  };

  [[gnu::noinline]] uint32_t look_up(std::string_view key) const {
    const auto found = numbers_.find(key);
    return found == numbers_.end() ? none : found->second;
  }

  absl::node_hash_map<std::string, uint32_t> numbers_;
  std::vector<Name> names_;
  uint32_t first_ = none;
};

}  // namespace graft::json
