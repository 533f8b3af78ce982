// The driver, with a planner and an executor that only write down what they are asked.
#include "base/driver.hpp"

#include <algorithm>
#include <map>

#include <gmock/gmock.h>

#include "base/input_error.hpp"
#include "base/work_units.hpp"

namespace idemsim::test::driver_test {
namespace {

using testing::ElementsAre;

// A case is its name. Its outcome is the name too, unless `outcomes` says otherwise.
class Driving : public testing::Test,
                public Planner<std::string, std::string>,
                public CaseExecutor<std::string, std::string>,
                public Journal<std::string> {
 public:
  std::optional<std::string> next() override {
    if (to_plan.empty()) return std::nullopt;
    std::string planned = to_plan.front();
    to_plan.pop_front();
    return planned;
  }
  std::string key_of(const std::string& planned) const override { return planned; }
  std::optional<Attempt> retry_after(const std::string& /*planned*/, const std::string& outcome,
                                     Attempt last) override {
    return outcome == "missed" && last == Attempt::quick ? std::optional(Attempt::alone)
                                                         : std::nullopt;
  }
  bool is_finished(const std::string& /*planned*/, const std::string& outcome) const override {
    return outcome != "interrupted";
  }
  bool wants_confirmation(const std::string& /*planned*/, const std::string& outcome) override {
    return outcome == "failed";
  }
  void on_confirmation(const std::string& /*planned*/, std::string& outcome,
                       std::string confirmation) override {
    outcome = std::move(confirmation);
  }
  bool on_outcome(const std::string& /*planned*/, std::string outcome) override {
    if (outcome == "leads on") to_plan.emplace_back("follow-up");
    taken.push_back(std::move(outcome));
    return taken.back() != "interrupted";
  }

  bool begin(const std::string& planned) override {
    if (under_way.size() == 2) return false;
    under_way.push_back(planned);
    return true;
  }
  std::string finish() override {
    const std::string planned = under_way.front();
    under_way.pop_front();
    return play_again(planned, Attempt::quick);
  }
  std::string play_again(const std::string& planned, Attempt attempt) override {
    attempts[planned].push_back(attempt);
    const auto found = outcomes.find({planned, attempt});
    return found == outcomes.end() ? planned : found->second;
  }

  bool is_mine(std::uint64_t number) const override { return number != another_shards; }
  std::optional<std::string> recall(const std::string& key) const override {
    return stored.contains(key) ? std::optional(stored.at(key)) : std::nullopt;
  }
  void record(const std::string& key, const std::string& outcome) override {
    stored[key] = outcome;
  }

 protected:
  std::deque<std::string> to_plan{"a", "b", "c"};
  std::map<std::pair<std::string, Attempt>, std::string> outcomes;
  std::optional<std::uint64_t> another_shards;
  std::map<std::string, std::string> stored;
  std::deque<std::string> under_way;
  std::map<std::string, std::vector<Attempt>> attempts;
  std::vector<std::string> taken;
  Driver<std::string, std::string> driver{*this, *this, this};
};

TEST_F(Driving, ARecalledCaseIsNotPlayedAndKeepsItsTurn) {
  stored["b"] = "recalled";
  driver.run();
  EXPECT_THAT(taken, ElementsAre("a", "recalled", "c"));
  EXPECT_FALSE(attempts.contains("b"));
  EXPECT_FALSE(driver.has_left_a_case_to_another_shard());
}

TEST_F(Driving, AnotherShardsCaseIsLeftOut) {
  another_shards = 1;
  driver.run();
  EXPECT_THAT(taken, ElementsAre("a", "c"));
  EXPECT_TRUE(driver.has_left_a_case_to_another_shard());
}

TEST_F(Driving, TheOutcomeOfTheLastCaseCanLeadToAnother) {
  outcomes[{"c", Attempt::quick}] = "leads on";
  driver.run();
  EXPECT_EQ(taken.back(), "follow-up");
}

TEST_F(Driving, OnlyTheLastAttemptAtACaseThatMissedIsRecorded) {
  outcomes[{"a", Attempt::quick}] = "missed";
  driver.run();
  EXPECT_THAT(attempts["a"], ElementsAre(Attempt::quick, Attempt::alone));
  EXPECT_EQ(stored["a"], "a");
}

TEST_F(Driving, AFailureIsConfirmedAtMostTwiceEvenIfItWasRecalled) {
  stored["a"] = "failed";
  outcomes[{"b", Attempt::quick}] = outcomes[{"b", Attempt::confirmation}] = "failed";
  driver.run();
  EXPECT_THAT(attempts["a"], ElementsAre(Attempt::confirmation));
  EXPECT_THAT(attempts["b"],
              ElementsAre(Attempt::quick, Attempt::confirmation, Attempt::confirmation));
}

TEST_F(Driving, AnInterruptedCaseIsNotRecordedAndNothingFollowsIt) {
  outcomes[{"b", Attempt::quick}] = "interrupted";
  driver.run();
  EXPECT_THAT(taken, ElementsAre("a", "interrupted"));
  EXPECT_THAT(stored, ElementsAre(testing::Key("a")));
}

TEST(Workers, HandResultsOverInOrderUntilToldToStop) {
  std::vector<std::uint64_t> taken;
  run_in_order<int>(
      1000, 8, [](int /*state*/, std::uint64_t piece) { return piece; },
      [&taken](std::uint64_t piece) {
        taken.push_back(piece);
        return piece < 499;
      });
  EXPECT_EQ(taken.size(), 500U);
  EXPECT_TRUE(std::ranges::is_sorted(taken));
}

TEST(Workers, ThrowTheFirstFailureInOrder) {
  const auto work = [](int /*state*/, std::uint64_t piece) {
    if (piece >= 7) throw InputError(std::to_string(piece));
    return piece;
  };
  try {
    run_in_order<int>(100, 8, work, [](std::uint64_t /*piece*/) { return true; });
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "7");
  }
}

}  // namespace
}  // namespace idemsim::test::driver_test
