#include "live/servers/kafka_cluster.hpp"

#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "live/servers/installation.hpp"
#include "live/servers/registry.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;

KafkaNode::KafkaNode(const KafkaCluster& cluster, int id, std::vector<std::uint16_t> proxies)
    : RealServer("Kafka", cluster.workspace_),
      cluster_(cluster),
      id_(id),
      proxies_(std::move(proxies)),
      listeners_(proxies_.size()) {}

bool KafkaNode::answers() {
  return (proxies_.empty() ? cluster_.controller_port_ : port).is_listened_on();
}

std::string KafkaNode::roles_and_listeners() const {
  const std::string controller =
      fmt::format("CONTROLLER://127.0.0.1:{}", cluster_.controller_port_.number());
  if (proxies_.empty()) return fmt::format("process.roles=controller\nlisteners={}\n", controller);

  const bool is_alone = cluster_.nodes_.size() == 1;
  std::string advertised = fmt::format("OWN://127.0.0.1:{}", port.number());
  std::string listeners = is_alone ? advertised + "," + controller : advertised;
  std::string protocols = "OWN:PLAINTEXT,CONTROLLER:PLAINTEXT";
  for (std::size_t place = 0; place < proxies_.size(); ++place) {
    listeners += fmt::format(",C{}://127.0.0.1:{}", place, listeners_[place].number());
    advertised += fmt::format(",C{}://127.0.0.1:{}", place, proxies_[place]);
    protocols += fmt::format(",C{}:PLAINTEXT", place);
  }
  return fmt::format(R"(process.roles={}
listeners={}
advertised.listeners={}
listener.security.protocol.map={}
inter.broker.listener.name=OWN
)",
                     is_alone ? "broker,controller" : "broker", listeners, advertised, protocols);
}

std::vector<LaunchOptions> KafkaNode::launches() {
  const std::string name = id_ == 0 ? "kafka" : fmt::format("kafka-{}", id_);
  const std::filesystem::path folder = workspace.folder(name);
  const std::string file = folder / "server.properties";
  std::ofstream(file) << "node.id=" << id_ << '\n'
                      << roles_and_listeners() << cluster_.shared_properties();
  std::vector all{cluster_.java(name + "-format", {"kafka.tools.StorageTool", "format", "-t",
                                                   "aWRlbXNpbS1saXZlLXJ1bg", "-c", file}),
                  cluster_.java(name, {"kafka.Kafka", file}, /*lists_its_classes=*/id_ == 0)};
  for (LaunchOptions& launch : all) launch.folder = folder;
  all.back().follows_as = ClockFollower::Kind::broker;
  return all;
}

KafkaCluster::KafkaCluster(const Workspace& space, const kafka::Settings& settings,
                           const std::vector<std::vector<std::uint16_t>>& proxies)
    : workspace_(space),
      settings_(settings),
      class_path_(kafka_jars_folder() / "*"),
      java_(recent_java_program()),
      classes_(java_, kafka_jars_folder(), space) {
  const int brokers = settings.broker.count;
  for (int id = 0; id < brokers; ++id) nodes_.emplace_back(*this, id, proxies[index(id)]);
  if (brokers > 1) nodes_.emplace_back(*this, brokers, std::vector<std::uint16_t>());
}

bool KafkaCluster::ready() {
  bool all = true;
  for (KafkaNode& node : nodes_) all = node.ready() && all;
  return all;
}

std::string KafkaCluster::own_addresses() const {
  std::vector<std::string> addresses(index(settings_.broker.count));
  for (std::size_t number = 0; number < addresses.size(); ++number)
    addresses[number] = fmt::format("127.0.0.1:{}", nodes_[number].port.number());
  return fmt::format("{}", fmt::join(addresses, ","));
}

// A node runs for only minutes, so these JVM options favour a fast start.
LaunchOptions KafkaCluster::java(const std::string& log, const std::vector<std::string>& arguments,
                                 bool lists_its_classes) const {
  LaunchOptions launch{
      {java_, "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
       classes_.option(lists_its_classes), "-Djava.net.preferIPv4Stack=true", "-cp", class_path_},
      workspace_.log(log)};
  launch.command.insert(launch.command.end(), arguments.begin(), arguments.end());
  return launch;
}

// log.dirs is relative, because an absolute path might hold a comma or need escaping. A broker that
// returns does not get its partitions back, as in the model. Each thread is woken at every step of
// the clock, so there are few. After a leap, the service's timestamps are ahead of the broker's
// time.
std::string KafkaCluster::shared_properties() const {
  const kafka::BrokerSettings& broker = settings_.broker;
  return fmt::format(
      R"(controller.quorum.voters={0}@127.0.0.1:{1}
controller.listener.names=CONTROLLER
log.dirs=log
log.cleaner.enable=false
num.network.threads=1
num.io.threads=2
background.threads=2
group.coordinator.threads=1
metadata.max.idle.interval.ms=0
replica.high.watermark.checkpoint.interval.ms=3600000
log.flush.offset.checkpoint.interval.ms=3600000
log.flush.start.offset.checkpoint.interval.ms=3600000
connections.max.idle.ms=315360000000
log.message.timestamp.after.max.ms=9223372036854775807
auto.leader.rebalance.enable=false
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
broker.session.timeout.ms={2}
broker.heartbeat.interval.ms={3}
group.initial.rebalance.delay.ms={4}
group.min.session.timeout.ms={5}
group.max.session.timeout.ms={6}
group.consumer.session.timeout.ms={7}
group.consumer.min.session.timeout.ms={7}
group.consumer.max.session.timeout.ms={7}
group.consumer.heartbeat.interval.ms={8}
group.consumer.min.heartbeat.interval.ms={8}
group.consumer.max.heartbeat.interval.ms={8}
transaction.abort.timed.out.transaction.cleanup.interval.ms={9}
transaction.max.timeout.ms={10}
)",
      nodes_.size() - 1, controller_port_.number(), broker.election_delay / 1ms,
      std::max<Duration::rep>(1, broker.election_delay * 2 / 9 / 1ms),
      broker.initial_rebalance_delay / 1ms, broker.min_session_timeout / 1ms,
      broker.max_session_timeout / 1ms, broker.consumer_session_timeout / 1ms,
      broker.consumer_heartbeat_interval / 1ms, broker.transaction_check / 1ms,
      broker.max_transaction_timeout / 1ms);
}

LaunchOptions KafkaCluster::describe() const {
  return java("describe",
              {"-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
               "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", "--bootstrap-server",
               own_addresses(), "--describe", "--group=" + settings_.group});
}

// A request begins with its size, its API and its version. PostgreSQL's first message would pass
// for Metadata but for the user's name, and ZooKeeper's for a Produce of version 0.
ServerKind kafka_kind() {
  return {
      .name = "Kafka",
      .key = "kafka",
      .role = Service::kafka,
      .protocol = kafka_protocol,
      .ports = {9092, 9093, 9094, 9096, 19092, 29092},
      .is_spoken_in =
          [](std::string_view bytes) {
            using namespace std::string_view_literals;
            return bytes.size() >= 12 && bytes[0] == 0 && bytes[4] == 0 && bytes[6] == 0 &&
                   (bytes[5] != 0 || bytes[7] != 0) && bytes.find("\0user\0"sv) == bytes.npos;
          },
      .how_to_turn_tls_off =
          "Set its security.protocol to PLAINTEXT, for Spring Boot with "
          "SPRING_KAFKA_SECURITY_PROTOCOL or SPRING_KAFKA_PROPERTIES_SECURITY_PROTOCOL in \"env\"",
      .can_have_tls = false};
}

}  // namespace idemsim::live
