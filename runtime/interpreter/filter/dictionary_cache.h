#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/runtime/interpreter/filter/integer_set.h"
#include "graft/runtime/interpreter/program.h"

namespace graft::interpreter {

// The entries of one dictionary for which a condition is true.
struct AcceptedCodes {
  std::vector<uint8_t> by_code;
  IntegerSet codes;
  bool null = false;
};

// Keeps what one condition says of the last few dictionaries. Threads share it.
class DictionaryCache {
 public:
  // Whether testing the whole dictionary is no more work than has gone into its rows, these
  // included. So a filter never does much more than twice the work of the better choice.
  bool pays(const Column& dictionary, size_t rows);
  // `condition` reads only `column`, and cannot fail.
  std::shared_ptr<const AcceptedCodes> codes(const Column& dictionary, const Program& condition,
                                             uint32_t column);

 private:
  struct Entry {
    Column dictionary;  // held, so that no other gets its address
    size_t rows = 0;
    std::shared_ptr<const AcceptedCodes> accepted{};
  };

  Entry& entry_of(const Column& dictionary);

  std::mutex mutex_;
  std::vector<Entry> entries_;  // oldest first
};

}  // namespace graft::interpreter
