#include "harness/spec/pipeline.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

// Why Spring, or the model of it, cannot run a batch listener with these settings. Empty if it can.
std::string_view obstacle_to_batches(const kafka::ClientSettings& client) {
  if (client.kind != kafka::ClientKind::spring) return "a client.kind other than spring";
  if (client.has_workers()) return "client.workers or client.async_acks";
  if (client.ack_mode == kafka::AckMode::record) return "the ack mode record";
  return client.retry == kafka::Retry::topics ? "retry topics" : "";
}

class PipelineBuilder {
 public:
  explicit PipelineBuilder(const Scenario& scenario) : scenario_(scenario) {}

  Pipeline build() && {
    topic_named(scenario_.kafka.topic, scenario_.kafka.partitions);
    for (const Topic& topic : scenario_.topics)
      topic_named(topic.name, topic.partitions.value_or(scenario_.kafka.partitions));
    add_application(scenario_.strategy, scenario_.kafka, "");
    for (const Application& application : scenario_.applications)
      add_application(application.strategy, application.kafka, application.table);
    if (const strategies::Program& program = *scenario_.strategy.program; program.relay)
      built_.applications.push_back({program.relay.get(), {}, program.relay_table});

    built_.effects = scenario_.effects;
    for (const Pipeline::Part& application : built_.applications) {
      for (const std::string& name : application.program->effects) add_effect({name});
    }
    for (const Topic& topic : scenario_.topics) add_effect_if_unread(topic.name);
    for (std::uint32_t effect = 0; effect < built_.effects.size(); ++effect) {
      if (const std::string& topic = built_.effects[effect].topic; !topic.empty())
        built_.topics[topic_named(topic, scenario_.kafka.partitions)].effect = EffectId{effect};
    }
    return std::move(built_);
  }

 private:
  // Returns the topic's position, and adds it if it is new.
  std::size_t topic_named(const std::string& name, int partitions) {
    const auto found = std::ranges::find(built_.topics, name, &kafka::TopicSettings::name);
    if (found != built_.topics.end()) return index(found - built_.topics.begin());
    built_.topics.push_back({name, partitions});
    return built_.topics.size() - 1;
  }

  void add_application(const Strategy& strategy, kafka::Settings settings,
                       const std::string& table) {
    const strategies::Program& program = *strategy.program;
    built_.applications.push_back({&program, {}, table});
    if (!table.empty() && !program.listeners.empty())
      throw InputError(strategy.name + " reads a table, so it can have no listener");
    if (!program.handles_records) {
      const std::string_view obstacle =
          table.empty() ? obstacle_to_batches(settings.client) : "a table";
      if (!obstacle.empty())
        throw InputError(strategy.name + " is a batch listener, which cannot run with " +
                         std::string(obstacle));
      settings.client.listener = kafka::ListenerKind::batch;
    }
    if (!table.empty()) return;

    add_listener_with_its_topics(settings);
    for (std::size_t number = 0; number < program.listeners.size(); ++number) {
      const std::string& topic = program.listeners[number].topic;
      if (topic == settings.topic ||
          std::ranges::count(program.listeners, topic, &strategies::Program::Listener::topic) > 1)
        throw InputError(strategy.name + " has two listeners of the topic \"" + topic + "\"");
      add_further_listener(settings, number, program.listeners[number]);
    }
  }

  // A group reads one topic in the model, so each listener has a group of its own.
  void add_further_listener(kafka::Settings settings, std::size_t number,
                            const strategies::Program::Listener& listener) {
    settings.topic = listener.topic;
    settings.group += "-" + listener.topic;
    settings.further_listener = number;
    settings.client.listener = kafka::ListenerKind::record;
    add_listener_with_its_topics(std::move(settings));
    if (!listener.type.empty())
      built_.topics[topic_named(listener.topic, scenario_.kafka.partitions)].record_type =
          listener.type;
  }

  void add_listener_with_its_topics(kafka::Settings settings) {
    const std::size_t topic = topic_named(settings.topic, scenario_.kafka.partitions);
    settings.broker = scenario_.kafka.broker;
    settings.partitions = built_.topics[topic].partitions;
    if (settings.client.on_exhausted == kafka::OnExhausted::dead_letter) {
      built_.topics[topic_named(settings.dead_letter_topic(), settings.partitions)]
          .dead_letters_of = static_cast<kafka::TopicId>(topic);
    }
    const int retries = settings.client.retry == kafka::Retry::topics
                            ? settings.client.max_attempts.value_or(1) - 1
                            : 0;
    const std::size_t main = add_listener(std::move(settings));
    for (int attempt = 1; attempt <= retries; ++attempt)
      add_retry_listener(built_.listeners[main], attempt);
  }

  // Spring gives the listener of a retry topic the same suffix on its group id.
  void add_retry_listener(kafka::Settings settings, int attempt) {
    const std::string suffix = settings.retry_suffix(attempt);
    settings.retries_of = settings.topic;
    settings.topic += suffix;
    settings.group += suffix;
    if (settings.group == built_.listeners.back().group) return;
    settings.partitions =
        built_.topics[topic_named(settings.topic, settings.partitions)].partitions;
    add_listener(std::move(settings));
  }

  std::size_t add_listener(kafka::Settings settings) {
    settings.listener = static_cast<std::uint32_t>(built_.listeners.size());
    built_.applications.back().listeners.push_back(settings.listener);
    return built_.listeners.emplace_back(std::move(settings)).listener;
  }

  void add_effect(ExpectedEffect effect) {
    if (std::ranges::count(built_.effects, effect.name, &ExpectedEffect::name) == 0)
      built_.effects.push_back(std::move(effect));
  }

  // A topic that nothing reads is an output of the pipeline. Only a transaction promises that each
  // record is written to it once.
  void add_effect_if_unread(const std::string& topic) {
    if (std::ranges::count(built_.listeners, topic, &kafka::Settings::topic) > 0 ||
        std::ranges::count(built_.effects, topic, &ExpectedEffect::topic) > 0)
      return;
    const auto& all = built_.applications;
    const auto writer = std::ranges::find_if(all, [&topic](const Pipeline::Part& application) {
      return std::ranges::count(application.program->topics, topic) > 0;
    });
    const auto& listeners = (writer != all.end() ? *writer : all.front()).listeners;
    const bool is_transactional =
        !listeners.empty() && built_.listeners[listeners.front()].producer.transactional;
    add_effect({topic, is_transactional ? Times::exactly_once : Times::at_least_once, topic});
  }

  const Scenario& scenario_;
  Pipeline built_;
};

}  // namespace

bool Pipeline::any(bool strategies::Program::* trait) const {
  return std::ranges::any_of(applications,
                             [trait](const Part& each) { return each.program->*trait; });
}

std::vector<HandlerSet::PayloadField> Pipeline::payload() const {
  std::vector<HandlerSet::PayloadField> fields;
  for (const Part& application : applications) {
    for (const HandlerSet::PayloadField& field : application.program->payload) {
      if (std::ranges::count(fields, field.name, &HandlerSet::PayloadField::name) == 0)
        fields.push_back(field);
    }
  }
  return fields;
}

Duration Pipeline::longest_period() const {
  Duration longest{};
  for (const Part& application : applications) {
    for (const auto& job : application.program->jobs) longest = std::max(longest, job.period);
  }
  return longest;
}

Pipeline pipeline_of(const Scenario& scenario) { return PipelineBuilder(scenario).build(); }

bool only_charges(const Scenario& scenario) {
  const strategies::Program& program = *scenario.strategy.program;
  return scenario.charge != ChargeKind::none && scenario.applications.empty() &&
         scenario.topics.empty() && scenario.effects.empty() && program.effects.empty() &&
         program.listeners.empty() && !program.has_invariants && !program.handles_cancellations &&
         !program.may_refund;
}

}  // namespace idemsim::harness
