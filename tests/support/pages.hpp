#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace idemsim::test {

/// The data from which an HTML page draws its stories.
inline nlohmann::json stories_in(const std::string& page) {
  const std::string opening = R"(id="stories">)";
  const std::size_t from = page.find(opening) + opening.size();
  return nlohmann::json::parse(page.substr(from, page.find("</script>", from) - from));
}

}  // namespace idemsim::test
