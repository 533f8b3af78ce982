#include "live/servers/registry.hpp"

#include <algorithm>
#include <array>

namespace idemsim::live {

ServerKind kafka_kind();
ServerKind redis_kind();
ServerKind postgres_kind();
ServerKind mysql_kind();
ServerKind mariadb_kind();
ServerKind mongodb_kind();
ServerKind http_kind();
ServerKind smtp_kind();

std::span<const ServerKind> server_kinds() {
  static const std::array kinds{kafka_kind(),   redis_kind(),   postgres_kind(), mysql_kind(),
                                mariadb_kind(), mongodb_kind(), http_kind(),     smtp_kind()};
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
  const std::vector<const ServerKind*> kinds = kinds_for(service);
  return **std::ranges::find(kinds, role, &ServerKind::role);
}

}  // namespace idemsim::live
