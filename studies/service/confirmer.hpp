// Decides which harms become findings. A harm that a quick case has shown counts only once the same
// script has shown it again, alone and in fine steps of the clock.
#pragma once

#include "live/executor/service_executor.hpp"
#include "studies/service/service_request.hpp"
#include "studies/service/service_result.hpp"

namespace idemsim::studies {

/// It deals with one quick case at a time, until `close` is called for that case.
class Confirmer {
 public:
  Confirmer(const ServiceRequest& request, const harness::Scenario& world, ServiceResult& result)
      : request_(request), world_(world), result_(result) {}

  bool is_accepted(const live::PlannedCase& planned, const live::Harm& harm) const;
  /// Whether one of the harms is new for a fault of this kind, and has not been settled.
  bool has_an_open_harm(const live::PlannedCase& planned, const live::CaseSummary& quick) const;
  /// Whether such a harm is worth playing in full.
  bool is_in_doubt(const live::PlannedCase& planned, const live::CaseSummary& quick) const {
    return is_worth_another_try_ && has_an_open_harm(planned, quick);
  }
  /// `has_caught_up` is whether the quick case's orders have since had all their effects.
  void on_confirmation(const live::PlannedCase& planned, const live::CaseSummary& quick,
                       const live::CaseSummary& full, bool has_caught_up);
  /// Counts the harms towards the findings that they repeat, and notes the others as unconfirmed.
  void close(const live::PlannedCase& planned, const live::CaseSummary& quick, bool was_stopped);
  /// Completes the findings' summaries, and lists what could not be confirmed.
  void finish();

  /// What has gone wrong in a confirmation in which no fault struck.
  std::set<live::Harm> harms_without_a_fault;

 private:
  /// Faults of one family mostly expose the same bug, so one finding stands for them all. A world
  /// with no fault is a family of its own.
  using Family = std::string;
  /// The last is whether the case is accepted, since such a case must not stand for one that is
  /// not.
  using Signature = std::tuple<live::Harm, Family, bool>;
  struct Known {
    std::size_t finding = 0;
    std::uint32_t other_cases = 0;
  };

  static Family family_of(const live::PlannedCase& planned);
  Signature signature_of(const live::PlannedCase& planned, const live::Harm& harm) const;
  void note_failed_case(const live::PlannedCase& planned, const live::Harm& harm);
  void add_finding(const live::PlannedCase& planned, const live::Harm& harm,
                   live::PlayedCase played);

  const ServiceRequest& request_;
  const harness::Scenario& world_;
  ServiceResult& result_;
  std::map<Signature, Known> known_;
  std::map<Signature, std::vector<harness::FailedCase>> failed_cases_;
  std::vector<std::pair<Signature, std::string>> unconfirmed_;
  /// The harms of the case at hand that have become findings, or have turned out to be none.
  std::set<live::Harm> settled_;
  bool is_worth_another_try_ = true;
};

}  // namespace idemsim::studies
