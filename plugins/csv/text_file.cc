#include "graft/plugins/csv/text_file.h"

#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

namespace graft::csv {

namespace ipc = boost::interprocess;

TextFile::TextFile(const LocalFile& file, const std::string& encoding) : path_(file.path) {
  if (file.size == 0) return;
  try {
    const auto region = std::make_shared<ipc::mapped_region>(
        ipc::file_mapping(path_.c_str(), ipc::read_only), ipc::read_only);
    text_ = {static_cast<const char*>(region->get_address()), region->get_size()};
    owner_ = region;
  } catch (const ipc::interprocess_exception& error) {
    throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", path_, error.what()));
  }
  encoding.empty() ? check_utf8() : transcode(encoding);
  text_ = absl::StripPrefix(text_, "\xEF\xBB\xBF");
}

void TextFile::transcode(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error("INVALID_OPTIONS", fmt::format("There is no encoding '{}'.", encoding));
  }
  const std::unique_ptr<void, decltype(&iconv_close)> release(converter, iconv_close);
  size_t input_left = text_.size();
  size_t output_left = 3 * input_left;  // no byte becomes more than three
  const auto converted = allocate<char>(output_left);
  char* input = const_cast<char*>(text_.data());
  char* output = converted.get();
  iconv(converter, &input, &input_left, &output, &output_left);
  text_ = {converted.get(), output};
  owner_ = converted;
  if (input_left != 0) throw error_at(text_.size(), fmt::format("the text is not {}", encoding));
}

void TextFile::check_utf8() const {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text_.data());
  const auto size = static_cast<utf8proc_ssize_t>(text_.size());
  const auto is_plain = [](uint8_t byte) { return static_cast<int8_t>(byte) > 0; };
  constexpr int stride = 32;
  for (utf8proc_ssize_t at = 0; at < size;) {
    if (size - at >= stride && std::count_if(bytes + at, bytes + at + stride, is_plain) == stride) {
      at += stride;
      continue;
    }
    utf8proc_int32_t character = 0;
    const auto length = utf8proc_iterate(bytes + at, size - at, &character);
    if (length > 0 && character == 0) {
      throw error_at(at,
                     "the text has a zero byte. If it is UTF-16, say so: USING csv OPTIONS "
                     "(encoding 'UTF-16LE')");
    }
    if (length <= 0) {
      throw error_at(at,
                     "the text is not UTF-8. Name its encoding, as in USING csv OPTIONS (encoding "
                     "'windows-1252') or 'UTF-16', or save it as UTF-8");
    }
    at += length;
  }
}

Error TextFile::error_at(size_t offset, std::string_view cause) const {
  const std::string_view before = text_.substr(0, offset);
  const auto breaks = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  return {"MALFORMED_CSV_RECORD", fmt::format("{}, line {}: {}.", path_, breaks + 1, cause)};
}

}  // namespace graft::csv
