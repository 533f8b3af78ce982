#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"

namespace idemsim::reports {

std::string run_page(const std::string& title, const studies::Story& story,
                     const std::string& text) {
  return page("run", {{"title", title}, {"lines", lines_view(text)}},
              Json::array({story_view(story)}));
}

}  // namespace idemsim::reports
