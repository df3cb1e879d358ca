#include "graft/plugins/avro/binary.h"

#include "graft/plugins/avro/fault.h"

namespace graft::avro {

void Input::fail(const char* cause) { throw damage(cause); }

void Output::grow(size_t at_least) {
  const size_t capacity = std::max(2 * capacity_, size_ + at_least);
  auto larger = allocate<char>(capacity);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
  capacity_ = capacity;
}

}  // namespace graft::avro
