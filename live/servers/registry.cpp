#include "live/servers/registry.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/input_error.hpp"

namespace idemsim::live {

ServerKind kafka_kind();
ServerKind redis_kind();
ServerKind postgres_kind();
ServerKind mysql_kind();
ServerKind mariadb_kind();
ServerKind http_kind();

std::span<const ServerKind> server_kinds() {
  static const std::array kinds{kafka_kind(), redis_kind(),   postgres_kind(),
                                mysql_kind(), mariadb_kind(), http_kind()};
  return kinds;
}

std::vector<const ServerKind*> kinds_for(const ServiceFile& service) {
  std::vector<const ServerKind*> kinds;
  for (const ServerKind& kind : server_kinds()) {
    if (kind.role != Service::database || kind.name == service.database) kinds.push_back(&kind);
  }
  return kinds;
}

const ServerKind& server_for(Service role, const ServiceFile& service) {
  std::vector<std::string_view> others;
  for (const ServerKind& kind : server_kinds()) {
    if (kind.role != role) continue;
    if (role != Service::database || kind.name == service.database) return kind;
    others.push_back(kind.name);
  }
  throw InputError(fmt::format("{}: database: idemsim cannot run {} yet, but only {}", service.path,
                               service.database, fmt::join(others, " and ")));
}

}  // namespace idemsim::live
