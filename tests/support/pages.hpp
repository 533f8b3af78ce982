#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace idemsim::test {

/// The data from which an HTML page draws its stories.
inline nlohmann::json stories_in(const std::string& page) {
  const std::string opening = R"(id="stories">)";
  const std::size_t from = page.find(opening) + opening.size();
  auto data = nlohmann::json::parse(page.substr(from, page.find("</script>", from) - from));
  for (nlohmann::json& story : data["stories"]) {
    for (const char* list : {"steps", "states"}) {
      for (nlohmann::json& part : story[list]) part = data["parts"].at(part.get<std::size_t>());
    }
  }
  return data["stories"];
}

}  // namespace idemsim::test
