// A vector of structs queried in place, and relational and procedural steps in one pipeline.

#include <absl/strings/str_split.h>

#include <iostream>

#include "graft/session/api.h"

using namespace graft;

namespace {

struct User {
  BOOST_HANA_DEFINE_STRUCT(User, (std::string, name), (int, age),
                           (std::optional<std::string>, motto));
};

std::vector<std::string> words_of(const std::string& text) { return absl::StrSplit(text, ' '); }

}  // namespace

int main() try {
  Session session;
  const DataFrame users = session.frame(std::vector<User>{
      {"Ada", 36, "less is more"}, {"Bo", 19, std::nullopt}, {"Cy", 20, "more is more"}});

  for (const User& user : users.where(users["age"] < 21).collect<User>()) {
    std::cout << user.name << " is " << user.age << '\n';
  }

  users.select("motto")
      .drop_nulls()
      .as<std::string>()
      .flat_map(words_of)
      .map([](std::string word) { return std::pair(std::move(word), 1); })
      .reduce_by_key(std::plus())
      .frame()
      .renamed({"word", "uses"})
      .order_by(fn::desc("uses"))
      .show();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
