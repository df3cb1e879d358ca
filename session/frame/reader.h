#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "graft/algebra/interfaces/options.h"
#include "graft/session/frame/data_frame.h"

namespace graft {

struct SessionState;

// What a reader and a writer share: `Self` is the one that derives from it.
template <class Self>
class SourceChoice {
 public:
  // The source's name, as after USING.
  Self& format(std::string name) {
    format_ = std::move(name);
    return static_cast<Self&>(*this);
  }
  // Text, a number or a boolean.
  Self& option(std::string_view key, const auto& value) {
    options_.set(key, fmt::to_string(value));
    return static_cast<Self&>(*this);
  }

 private:
  friend Self;
  SourceChoice() = default;

  std::string format_;
  Options options_;
};

//   session.read().option("header", true).csv("sales.csv")
//   session.read().format("jdbc").option("url", url).option("dbtable", "users").load()
class DataFrameReader : public SourceChoice<DataFrameReader> {
 public:
  explicit DataFrameReader(std::shared_ptr<SessionState> session) : session_(std::move(session)) {}

  DataFrameReader& schema(Schema schema);
  // As in `id BIGINT, name STRING`.
  DataFrameReader& schema(std::string_view columns);

  // Without a format, the path's extension names the source. With nothing but a path, the source
  // also works out how the file is written, as for `--table`.
  DataFrame load(const std::string& path = {}) const;
  DataFrame parquet(const std::string& path) { return format("parquet").load(path); }
  DataFrame csv(const std::string& path) { return format("csv").load(path); }
  DataFrame json(const std::string& path) { return format("json").load(path); }
  DataFrame avro(const std::string& path) { return format("avro").load(path); }
  DataFrame text(const std::string& path) { return format("text").load(path); }

 private:
  std::shared_ptr<SessionState> session_;
  Schema schema_;
};

}  // namespace graft
