#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"

namespace idemsim::reports {

// The text of a whole trace may be very long, so it does not go through the template.
void write_run_page(const RunDocument& run, const TextWriter& text, const TextSink& out) {
  const Page page{"run",
                  {{"title", run.title}, {"changed_settings", run.changed_settings}},
                  Json::array({story_view(run.story, "run")})};
  const std::string frame = page.html();
  const std::size_t end_of_text = frame.find("</pre>");
  out(std::string_view(frame).substr(0, end_of_text));
  text([&out](std::string_view lines) { out(lines_as_html(lines)); });
  out(std::string_view(frame).substr(end_of_text));
}

}  // namespace idemsim::reports
