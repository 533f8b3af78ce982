// Plays searches of worlds as work units, and adds up what they find.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/search/search_unit.hpp"
#include "studies/verify/classifier.hpp"
#include "studies/verify/known_failures.hpp"
#include "studies/verify/worlds.hpp"

namespace idemsim::studies {

/// How long a step lasts or waits, or keeps a process down.
Duration length_of(const harness::Step& step);

/// The result of one slice of one world's search, or the sum of several. A store keeps these.
struct VerifyUnit {
  struct Failure {
    Signature signature;
    harness::Complexity complexity;
    std::string world;
    /// The scenario file, before it is shrunk.
    std::string scenario;
    std::optional<PaymentId> order;
    /// As `WorldSearch::premise`.
    std::string premise;
  };

  std::uint64_t runs = 0;
  std::uint64_t runs_with_several_faults = 0;
  /// The runs that used up their budget of events.
  std::uint64_t unfinished = 0;
  /// As `Coverage::not_fired` and `Coverage::not_reproduced`.
  std::uint64_t not_fired = 0;
  harness::ViolationSet not_reproduced;
  /// As `SearchResult::left_out`.
  std::uint64_t left_out = 0;
  harness::KnownRecoveries recoveries;
  Usage usage;
  std::uint64_t faults_fired = 0;
  /// The kinds of added fault that struck, the most of them in one run, and their lengths.
  harness::FaultSet kinds;
  std::uint32_t most_faults = 0;
  std::set<Duration> lengths;
  bool too_many_scripts = false;
  bool interrupted = false;
  /// The simplest one for each signature and premise, in the order in which those first came.
  std::vector<Failure> failures;
  /// As `RunResult::lines_reached`.
  std::vector<bool> lines_reached;
  std::set<std::string> parked_by;
  /// As `SearchResult::lua_bug`.
  std::string lua_bug;

  /// Whether any failure is neither a limit nor accepted.
  bool is_violated() const;
  bool blames(Cause cause) const;
  void add_lines(const std::vector<bool>& reached);
  void merge(const VerifyUnit& later);
};

struct WorldsResult {
  VerifyUnit total;
  /// For each search: its own sum, without the failures, and how many of its slices that is of.
  struct Part {
    VerifyUnit total;
    std::uint32_t slices_played = 0;
  };
  std::vector<Part> parts;
  /// False if some units were left to other shards.
  bool has_every_shard = true;
  /// Every slice of every search was played, and every run came to its end.
  bool complete = false;

  bool is_safe() const { return complete && !total.is_violated(); }
  /// Adds the result of further searches.
  void append(const WorldsResult& later);
};

/// With `fail_fast`, it stops after the first unit that has a failure other than a limit.
/// `stage` is for the progress bar.
WorldsResult search_worlds(const Subject& subject, std::span<const WorldSearch> searches,
                           const VerifyControl& control, std::string_view stage);

}  // namespace idemsim::studies
