// The real Kafka cluster. One broker is its own controller. Several brokers have a controller apart
// from them, so that the crash of a broker is never also an election among controllers.
#pragma once

#include <deque>

#include "live/servers/class_archive.hpp"
#include "live/servers/real_server.hpp"

namespace idemsim::live {

class KafkaCluster;

/// One process of the cluster. `port` is the listener for idemsim's own client, which has no proxy.
class KafkaNode final : public RealServer {
 public:
  /// Each consumer gets its own listener, which advertises that consumer's port in `proxies`. A
  /// node with no proxies is the controller.
  KafkaNode(const KafkaCluster& cluster, int id, std::vector<std::uint16_t> proxies);

  std::uint16_t listener(harness::ConsumerId consumer) const {
    return listeners_[index(consumer)].number();
  }

 private:
  std::vector<LaunchOptions> launches() override;
  bool answers() override;
  std::string roles_and_listeners() const;

  const KafkaCluster& cluster_;
  int id_;
  std::vector<std::uint16_t> proxies_;
  std::deque<Port> listeners_;
};

class KafkaCluster {
 public:
  /// `proxies` has, for each broker, the port of each consumer's proxy.
  KafkaCluster(const Workspace& space, const kafka::Settings& settings,
               const std::vector<std::vector<std::uint16_t>>& proxies);

  /// Whether every broker is up. As `RealServer::ready`.
  bool ready();
  KafkaNode& broker(std::size_t number) { return nodes_[number]; }
  /// The brokers' own ports, as a value of bootstrap.servers.
  std::string own_addresses() const;
  /// The command that `kafka-consumer-groups.sh --describe` would run.
  LaunchOptions describe() const;

 private:
  friend class KafkaNode;

  LaunchOptions java(const std::string& log, const std::vector<std::string>& arguments,
                     bool lists_its_classes = false) const;
  std::string shared_properties() const;

  const Workspace& workspace_;
  const kafka::Settings& settings_;
  std::string class_path_;
  std::string java_;
  ClassArchive classes_;
  Port controller_port_;
  /// The brokers, and then the controller if it is apart from them.
  std::deque<KafkaNode> nodes_;
};

}  // namespace idemsim::live
