// Runs a service that has no service file yet, sends it one order, and notes what it does.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "live/executor/plan.hpp"
#include "live/service/sample_record.hpp"
#include "live/wire/http.hpp"

namespace idemsim::studies {

struct WatchedOrder {
  struct Request {
    live::HttpRequest request;
    /// Its method and URL as a service file writes them, with a * for the order's id.
    std::string route;
    bool names_the_order = false;
  };

  /// With the database, the topic and the group that it has turned out to have.
  live::ServiceFile service;
  /// Those that it reads besides.
  std::set<std::string> other_topics;
  std::vector<Request> requests;
  /// As `DatabaseServer::effects_that_count`.
  std::map<std::string, std::string> tables;
  /// The calls that have changed or deleted rows.
  std::set<std::string> updates;
  std::set<std::string> topics_sent_to;
  /// The topics with such a name that it has read or asked about, other than the default one.
  std::set<std::string> dead_letter_topics;
  /// As `live::missing_topic_in`.
  std::string missing_topic;
  bool sends_mail = false;
  /// As in a TrafficObserver.
  std::set<std::string> unclear_effects;
  std::set<std::string> unreachable;
};

/// The plan's service is from `service_to_watch`. Throws an InputError that says
/// what was seen if the service reads no topic, or makes no call for the sample.
WatchedOrder watch_an_order(live::Plan plan, const live::SampleRecord& sample);

}  // namespace idemsim::studies
