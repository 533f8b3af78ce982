// Plays the cases of a search on real servers and on instances of the user's service.
#pragma once

#include <deque>

#include "live/executor/case_player.hpp"

namespace idemsim::live {

class RealServiceExecutor final : public ServiceExecutor {
 public:
  /// `world` has the settings of every case.
  RealServiceExecutor(const Plan& plan, const harness::Scenario& world);

  bool begin(const PlannedCase& planned) override;
  CaseSummary finish() override;
  CaseSummary play_again(const PlannedCase& planned, Attempt attempt) override;

  std::optional<Baseline> start() override;
  bool is_interrupted() const override { return real_.is_interrupted(); }
  const CallLog& calls() const override { return real_.observer.calls; }
  const JobObserver& jobs() const override { return real_.observer.jobs; }
  Unexplained unexplained() const override;
  std::vector<SourceLine> unreached_lines() const override;
  void resume_from(const CaseSummary& stored) override;
  std::vector<SeenPoint> watch_an_order(Duration wait) override;
  bool has_caught_up_with(const PlayedCase& played) override;
  std::vector<LateRepeat> late_repeats(bool may_wait) override;

  void keep_the_logs() { session_.keeps_logs = true; }

 private:
  struct Begun {
    PlannedCase planned;
    std::size_t number = 0;
    /// Set once the case has ended.
    std::optional<CaseSummary> summary;
  };
  struct Ended {
    PlannedCase planned;
    /// Those that it had shown when it ended.
    std::vector<Harm> harms;
    std::uint32_t first_order = 0;
  };

  bool has_orders_left() const;
  bool get_ready_for(const PlannedCase& planned);
  void begin_in(Partition partition, const PlannedCase& planned);
  void wait_for_a_case(const std::function<bool()>& is_enough = nullptr);
  CaseSummary sum_up(const PlannedCase& planned, PlayedCase played, Duration session_timeout);
  std::set<Harm> repeats_of(const std::set<PaymentId>& orders, bool may_wait);

  Session session_;
  RealWorld& real_ = session_.real();
  CasePlayer player_;
  Duration session_timeout_{};
  /// In the order in which they were begun.
  std::deque<Begun> begun_;
  std::size_t next_number_ = 0;
  std::vector<Ended> ended_;
  /// The last case may have left dead connections, an open circuit breaker or cold instances.
  bool has_after_effects_ = false;
};

}  // namespace idemsim::live
