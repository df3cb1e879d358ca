#pragma once

#include <memory>

#include "graft/plugins/parquet/read/pages.h"
#include "graft/plugins/parquet/read/plain_values.h"
#include "graft/plugins/parquet/runs.h"

namespace graft::parquet_source {

// The values of a leaf's pages, one page after another. NULLs are not among them.
class PageValues {
 public:
  PageValues(const Binding& leaf, Pages& pages) : leaf_(leaf), pages_(pages) {}

  void start_page(PageBytes values, size_t count, parquet::Encoding::type encoding);
  // Passes `count` values, and gives the chosen ones, at least one. Strings keep their dictionary.
  OpenColumn read(size_t count, Selection chosen);
  void skip(size_t count) { is_coded_ ? codes_.skip(count) : plain_.skip(count); }

 private:
  const Binding& leaf_;
  Pages& pages_;
  PageBytes page_;
  bool is_coded_ = false;
  PlainValues plain_;
  RunReader codes_;
  Column dictionary_;
};

}  // namespace graft::parquet_source
