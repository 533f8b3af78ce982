#include "strategies/catalogue/program.hpp"

#include "base/input_error.hpp"
#include "strategies/catalogue/payload.hpp"

namespace idemsim::strategies {

void Program::describe(const HandlerSet& handlers) {
  handles_batches = handlers.handle_batch != nullptr;
  has_invariants = !handlers.invariants.empty();
  seed_rows = handlers.seed_rows;
  for (const HandlerSet::Listener& listener : handlers.listeners) {
    listeners.push_back({listener.topic, listener.type});
    handles_cancellations |= listener.type == "cancellation";
  }
  for (const HandlerSet::Job& job : handlers.jobs) jobs.push_back({job.every, job.line});
  for (const HandlerSet::PayloadField& field : handlers.payload)
    payload.push_back({field.name, values_to_try(field, numbers)});
}

std::vector<int> Program::lines_without(const std::vector<bool>& tokens_reached) const {
  std::set<int> lines(executable_lines.begin(), executable_lines.end());
  for (std::size_t token = 0; token < tokens_reached.size(); ++token) {
    if (tokens_reached[token]) lines.erase(line_of_token.at(token));
  }
  return {lines.begin(), lines.end()};
}

std::shared_ptr<const Program> program_of(const HandlerSetFactory& factory) {
  const HandlerSet first = factory ? factory() : HandlerSet();
  if (!first.handle && !first.handle_batch)
    throw InputError("the handler set has neither `handle` nor `handle_batch`");
  for (const HandlerSet::Job& job : first.jobs) {
    if (!job.run || job.every < shortest_period)
      throw InputError("each job needs a function, and a period of at least 100ms");
  }
  for (const HandlerSet::Invariant& invariant : first.invariants) {
    if (!invariant.holds)
      throw InputError("the invariant \"" + invariant.name + "\" has no function");
  }
  for (const HandlerSet::Listener& listener : first.listeners) {
    if (!listener.handle || listener.topic.empty())
      throw InputError("each listener needs a topic and a function");
  }
  for (const HandlerSet::PayloadField& field : first.payload) {
    if (field.min > field.max)
      throw InputError("the payload's field \"" + field.name + "\" has a min above its max");
  }
  Program program{.complete = [factory](HandlerSet& handlers) { handlers = factory(); },
                  .handles_records = first.handle != nullptr,
                  .handles_cancellations = first.handles_cancellations,
                  .effects = first.effects};
  program.describe(first);
  return std::make_shared<const Program>(std::move(program));
}

}  // namespace idemsim::strategies
