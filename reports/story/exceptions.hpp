// What a Java listener would see each error as, under Lettuce, PostgreSQL's JDBC driver with
// HikariCP and Spring, and a plain HTTP client.
#pragma once

#include <string_view>

#include "idemsim/result.hpp"
#include "models/kafka/common/protocol.hpp"

namespace idemsim::reports {

std::string_view exception_for(Error error);
std::string_view exception_for(kafka::CommitError error);

}  // namespace idemsim::reports
