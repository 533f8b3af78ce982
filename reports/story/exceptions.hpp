// The exception that a Java listener would see for each error. The names assume Lettuce for Redis,
// PostgreSQL's JDBC driver with HikariCP and Spring for the database, and a plain HTTP client.
#pragma once

#include <string_view>

#include "idemsim/result.hpp"
#include "models/kafka/common/protocol.hpp"

namespace idemsim::reports {

std::string_view exception_for(Error error);
std::string_view exception_for(kafka::CommitError error);

}  // namespace idemsim::reports
