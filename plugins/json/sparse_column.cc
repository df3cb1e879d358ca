#include "graft/plugins/json/sparse_column.h"

#include <algorithm>
#include <cstring>

namespace graft::json {
namespace {

std::shared_ptr<uint8_t[]> enlarged(const void* old, size_t used, size_t size, uint8_t filler) {
  auto memory = allocate<uint8_t>(size);
  std::copy_n(static_cast<const uint8_t*>(old), used, memory.get());
  std::fill_n(memory.get() + used, size - used, filler);
  return memory;
}

}  // namespace

Column SparseBatch::nulls(DataType type, size_t size) {
  if (const auto found = nulls_.find({type, size}); found != nulls_.end()) return found->second;
  std::vector<Column> children;
  if (type.storage() == Storage::list) children.push_back(nulls(type.element(), 0));
  for (const Field& field : type.fields()) children.push_back(nulls(field.type, size));
  return nulls_[{type, size}] = SparseColumn(type, *this).finish(size, std::move(children));
}

void SparseColumn::grow(size_t at_least) {
  const size_t larger = std::max({at_least, capacity_ * 2, usual_size_, size_t{16}});
  slots_ = enlarged(slots_.get(), capacity_ * width_, larger * width_, 0);
  nulls_ = enlarged(nulls_.get(), capacity_, larger, 1);
  batch_->slot_bytes += (larger - capacity_) * (width_ + 1);
  capacity_ = larger;
}

Column SparseColumn::finish(size_t size, std::vector<Column> children) {
  if (is_unused() || capacity_ < size) {
    usual_size_ = 0;
    grow(size);
  }
  auto column = new_column(type_, size);
  column->children = std::move(children);
  if (width_ > 0) {
    column->data = slots_.get();
    column->owners.push_back(slots_);
  }
  if (std::memchr(nulls_.get(), 1, size)) {
    column->nulls = nulls_.get();
    column->owners.push_back(nulls_);
  }
  if (type_.storage() == Storage::string) column->share_strings(batch_->strings);
  usual_size_ = column->nulls ? 0 : std::min(size, batch_capacity);
  capacity_ = 0;
  slots_ = nullptr;
  nulls_ = nullptr;
  return column;
}

}  // namespace graft::json
