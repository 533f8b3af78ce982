#include "live/executor/service_log.hpp"

#include <algorithm>
#include <fstream>
#include <regex>

#include "live/servers/child_process.hpp"
#include "live/traffic/call.hpp"

namespace idemsim::live {
namespace {

// The story has its own times. Spring Boot puts the process, the thread and the logger between the
// level and the message.
std::string without_log_prefix(std::string line) {
  for (std::size_t end = 0; (end = line.find(' ')) != std::string::npos; line.erase(0, end + 1)) {
    const bool is_a_time = line.find_first_not_of("0123456789-/:.,+TZ[]") == end &&
                           line.find_first_of("-/:") + 1 < end &&
                           line.find_first_of("-/:") != std::string::npos;
    if (end > 0 && !is_a_time) break;
  }
  const std::size_t message = line.find(" : ", line.find(" --- ["));
  return message == std::string::npos ? line
                                      : line.substr(0, line.find(' ')) + line.substr(message + 2);
}

// A story goes into reports and pull requests, and the service has its real passwords.
std::string without_secrets(const std::string& line) {
  static const std::regex named(
      R"re(((?:authorization|password|passwd|secret|token|credential|api[-_]?key)\w*["']?\s*[:=]\s*["']?(?:(?:bearer|basic)\s+)?|bearer\s+|://[^/:\s]*:(?=[^/\s]*@)|\b[sr]k_(?:live|test)_)[^\s"',;&@]+)re",
      std::regex::icase);
  constexpr std::size_t most_bytes = 1'000;
  return std::regex_replace(line.substr(0, most_bytes), named, "$1***");
}

}  // namespace

ServiceLog::ServiceLog(const Files& files, const OrderFinder& finder)
    : files_(files), finder_(finder) {
  for (const auto& [host, path] : files) {
    std::error_code missing;
    const std::uintmax_t size = file_size(path, missing);
    if (!missing) read_so_far_[path] = size;
  }
}

std::vector<ServiceLog::Line> ServiceLog::new_lines(const std::set<PaymentId>& orders) {
  std::vector<Line> lines;
  for (const auto& [host, path] : files_) {
    std::uintmax_t& position = read_so_far_[path];
    std::error_code missing;
    if (bytes_left_ <= 0 || lines_left_ == 0 || file_size(path, missing) <= position) continue;
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(position));
    // A line that has no end yet is left for the next call.
    for (std::string text;
         bytes_left_ > 0 && lines_left_ > 0 && std::getline(file, text) && !file.eof();) {
      position += text.size() + 1;
      bytes_left_ -= std::ssize(text) + 1;
      if (text.starts_with('\t')) continue;
      const std::vector<OrderFinder::Match> named = finder_.find_in(text);
      const auto own = std::ranges::find_if(named, [&orders](const OrderFinder::Match& match) {
        return orders.contains(match.order);
      });
      if (own == named.end()) continue;
      std::string message = excerpt_of(without_secrets(without_log_prefix(message_in(text))), 200);
      if (++lines_of_each_kind_[{own->order, without_ids(message)}] > 2) continue;
      --lines_left_;
      lines.push_back({host, own->order, std::move(message)});
    }
  }
  return lines;
}

}  // namespace idemsim::live
