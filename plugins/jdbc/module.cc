// The `jdbc` source: tables in any database for which a module provides a Driver.

#include "graft/plugins/jdbc/relations.h"
#include "graft/plugins/jdbc/writer.h"

namespace graft::jdbc {
namespace {

class JdbcSource final : public DataSource {
 public:
  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& context) const override {
    return relation_of(Table(options, schema, context));
  }
  std::unique_ptr<Writer> write(const WriteRequest& request, Context& context) const override {
    return table_writer(request, context);
  }
};

}  // namespace
}  // namespace graft::jdbc

GRAFT_PLUGIN(module) { module.provide("jdbc", std::make_shared<graft::jdbc::JdbcSource>()); }
