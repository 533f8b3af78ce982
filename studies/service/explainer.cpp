#include "studies/service/explainer.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/service/service_wording.hpp"
#include "studies/service/source_file.hpp"

namespace idemsim::studies {
namespace {

// In a long retry loop, a quick case may make fewer attempts than the confirmation did. The first
// attempt then stands for them all.
live::CallToHold call_to_hold_for(const live::SeenPoint& call, const live::PlayedCase& played) {
  constexpr std::uint32_t most_told_apart = 10;
  live::CallToHold held{.earlier = call, .nth = 0};
  for (const live::SeenPoint& point : played.points) {
    if (&point <= &call && held.is_like(point)) ++held.nth;
  }
  if (held.nth > most_told_apart) held.nth = 1;
  return held;
}

std::string_view role_of_the_call(const Mistake& mistake, Violation violation) {
  using Kind = Mistake::Kind;
  if (violation == Violation::double_charge || violation == Violation::repeated_effect)
    return "The call that does it again";
  if (mistake.kind == Kind::marker_before_the_work) return "The write that comes too early";
  if (mistake.kind == Kind::commit_before_the_work) return "The call after the offset's commit";
  return mistake.kind == Kind::no_timeout ? "The call that hangs" : "The call that fails";
}

// Such as "at Charges.java:57, called from PaymentListener.java:29".
std::string frames_text(live::Stack frames) {
  constexpr int most_callers = 3;
  // A lambda is often on the line of the call that runs it.
  const auto place_of = [](const live::Frame& frame) { return std::tie(frame.file, frame.line); };
  frames.erase(std::ranges::unique(frames, {}, place_of).begin(), frames.end());
  const auto name_of_the_file = [](const live::Frame& frame) {
    return excerpt_of(std::filesystem::path(frame.file).filename().string(), 80);
  };
  const live::Frame& first = frames.front();
  if (first.line == 0) {
    return fmt::format("by the framework, on behalf of the method {} in {}",
                       excerpt_of(first.function.substr(first.function.rfind('.') + 1), 80),
                       name_of_the_file(first));
  }
  std::string text = fmt::format("at {}:{}", name_of_the_file(first), first.line);
  for (const live::Frame& caller : frames | std::views::drop(1) | std::views::take(most_callers)) {
    text += fmt::format(", {}from {}:{}", &caller == &frames[1] ? "called " : "",
                        name_of_the_file(caller), caller.line);
  }
  return text;
}

}  // namespace

void Explainer::explain(ServiceFinding& finding) {
  const std::optional<Mistake> mistake =
      mistake_in(finding.confirmation, finding.harm, finding.order, request_.plan.service);
  if (!mistake) return;
  const live::CallStack stack =
      mistake->call != nullptr ? find_the_line(*mistake, finding) : live::CallStack();
  if (!request_.find_fixes) return;
  finding.fix = try_the_fix(
      fix_for(*mistake, request_.plan.service, finding.confirmation.played.scenario.charge,
              platform_, stack.in_libraries),
      finding);
}

// The change must remove the finding's harm, and bring none that the confirmation did not have.
Fix Explainer::try_the_fix(const ServiceFix& offer, const ServiceFinding& finding) {
  const auto with = [&offer](bool is_checked, std::string evidence) {
    Fix fix = offer.fix;
    fix.is_checked = is_checked;
    fix.evidence = std::move(evidence);
    return fix;
  };
  const auto unchecked = [&with](const std::string& why) {
    return with(false, fmt::format("This fix was not checked, because {}.", why));
  };
  if (!offer.trial) return unchecked("only your code can make the change");
  live::PlannedCase planned = finding.planned;
  planned.trial_change = *offer.trial;
  const std::optional<live::CaseSummary> trial =
      play(planned, Attempt::full,
           "Playing this again, to check a fix: " +
               faults_text(finding.confirmation.played.scenario, planned));
  if (!trial) return unchecked(why_stopped_);

  const std::vector<live::Harm> earlier = live::harms_in(finding.confirmation);
  for (const live::Harm& harm : trial->harms) {
    if (harm != finding.harm && std::ranges::count(earlier, harm) > 0) continue;
    return with(false,
                fmt::format("This alone is not enough: when the finding was replayed and {}, "
                            "the result was that an order {}.",
                            offer.trial_text, harm_text(harm)));
  }
  if (trial->interrupted) return unchecked("its replay did not end in time");
  if (!trial->has_struck()) return unchecked("in its replay " + trial->miss);
  if (!trial->unjudged.empty()) return unchecked("in its replay " + trial->unjudged);
  return with(true,
              fmt::format("This fix was checked: the finding was gone when it was replayed and "
                          "{}. The other faults were not played again.",
                          offer.trial_text));
}

live::CallStack Explainer::find_the_line(const Mistake& mistake, ServiceFinding& finding) {
  const std::string call = fmt::format("{} ({})", role_of_the_call(mistake, finding.violation),
                                       excerpt_of(mistake.call->call, 70));
  if (platform_ == live::Platform::other) {
    finding.summary +=
        fmt::format(" {} has no line, which only a JVM, Python or Node can tell.", call);
    return {};
  }
  live::PlannedCase planned = finding.planned;
  planned.call_to_hold = call_to_hold_for(*mistake.call, finding.confirmation);
  // A call that comes before any fault is made without the faults too, which is quicker.
  if (!mistake.call->follows_a_fault) planned.script.clear();
  const std::optional<live::CaseSummary> again =
      play(planned, planned.extra_settle > Duration() ? Attempt::full : Attempt::alone,
           fmt::format("Playing this again, to find the line of {}",
                       excerpt_of(mistake.call->call, 70)));
  const std::optional<live::CallStack> stack = again ? again->played->stack : std::nullopt;
  if (!stack || stack->own.empty()) {
    std::string why = again ? "the service did not make it when it was played again" : why_stopped_;
    if (stack) why = "no thread was seen to wait for it in the service's own code";
    finding.summary += fmt::format(" {} has no line, because {}.", call, why);
    return {};
  }
  finding.file =
      excerpt_of(path_of_the_source(stack->own.front().file, request_.plan.service.folder), 400);
  finding.line = stack->own.front().line;
  finding.summary += fmt::format(" {} is made {}.", call, frames_text(stack->own));
  return *stack;
}

// After an error the servers may be in the middle of a case, so nothing more is played on them.
std::optional<live::CaseSummary> Explainer::play(const live::PlannedCase& planned, Attempt attempt,
                                                 const std::string& news) {
  if (!why_stopped_.empty()) return std::nullopt;
  try {
    request_.plan.say(news);
    live::CaseSummary summary = executor_.play_again(planned, attempt);
    if (summary.played && !executor_.is_interrupted()) return summary;
    why_stopped_ = "the search was stopped";
  } catch (const std::exception& error) {
    why_stopped_ = fmt::format("a play after the search ended with an error ({})", error.what());
  }
  return std::nullopt;
}

}  // namespace idemsim::studies
