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
  // How many keys a reader learns that it has no use for, so that it foresees those after them.
  static constexpr size_t max_unused = 4096;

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
