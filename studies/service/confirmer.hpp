// Decides which harms become findings. A harm that a quick case has shown counts only once the same
// script has shown it again, alone and with no shortcut.
#pragma once

#include "live/executor/case_player.hpp"
#include "studies/service/service_request.hpp"
#include "studies/service/service_result.hpp"

namespace idemsim::studies {

class Confirmer {
 public:
  Confirmer(const ServiceRequest& request, const harness::Scenario& world, live::Session& session,
            live::CasePlayer& player, ServiceResult& result)
      : request_(request), world_(world), session_(session), player_(player), result_(result) {}

  struct Suspicion {
    live::PlannedCase planned;
    std::vector<live::Harm> harms;
    /// The real world's number for the quick case's first order. Empty for a stored case.
    std::optional<std::uint32_t> first_order;
    /// The harm came only after the quick case had ended.
    bool came_late = false;
  };

  /// Whether a fault of this kind is not yet known to do each of these harms.
  bool is_news(const Suspicion& suspicion) const;
  /// Counts it towards the findings that it repeats.
  void count(const Suspicion& suspicion);
  /// If it is news, plays it in full, with no other case open. Returns false if it is interrupted.
  bool look_into(const Suspicion& suspicion);
  /// The search has stopped before it could play this in full.
  void leave_open(const Suspicion& suspicion);
  /// Completes the findings' summaries, and lists what could not be confirmed.
  void finish();

  /// Called with each case that is played in full.
  std::function<void(const live::PlannedCase&, const live::CaseSummary&)> on_played;
  /// Every case that has been played, with the harms that it had shown when it ended.
  std::vector<Suspicion> played_cases;

 private:
  /// Faults of one family mostly expose the same bug, so one finding stands for them all. A world
  /// with no fault is a family of its own.
  using Family = std::string;
  using Signature = std::pair<live::Harm, Family>;
  struct Known {
    std::size_t finding = 0;
    std::uint32_t other_cases = 0;
  };

  static Family family_of(const live::PlannedCase& planned);
  void add_finding(const live::PlannedCase& planned, const live::Harm& harm,
                   live::PlayedCase played, Duration settle);
  void note_unconfirmed(const live::PlannedCase& planned, const live::Harm& harm,
                        std::string_view why);
  bool was_only_slow(const Suspicion& suspicion, const live::Harm& harm) const;

  const ServiceRequest& request_;
  const harness::Scenario& world_;
  live::Session& session_;
  live::CasePlayer& player_;
  ServiceResult& result_;
  std::map<Signature, Known> known_;
  std::vector<std::pair<Signature, std::string>> unconfirmed_;
};

}  // namespace idemsim::studies
