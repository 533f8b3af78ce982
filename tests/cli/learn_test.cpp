#include "studies/lessons/lessons.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::learn_test {
namespace {

using Learn = InFolder;

TEST_F(Learn, EveryLessonAgreesWithItsRunsAndNeedsNoTerminal) {
  const Output output = idemsim({"learn"});
  ASSERT_EQ(output.code, 0) << output.err;
  EXPECT_TRUE(has(output.out, "LESSON 9 of 9"));
  expect_to_fit_a_terminal(output.out);
  EXPECT_TRUE(has(idemsim({"learn", "1", "--answers", "b,a"}).out, "You predicted 1 of 2"));
}

TEST_F(Learn, ALessonThatDisagreesWithItsRunFails) {
  const auto lessons = studies::lessons();
  const studies::Experiment& sound = lessons.front().experiments.front();
  studies::Experiment wrong = sound;
  wrong.explains = studies::Prediction::lost;
  EXPECT_THROW(studies::run_experiment(wrong), std::logic_error);
  wrong = sound;
  std::ranges::reverse(wrong.evidence);
  EXPECT_THROW(studies::run_experiment(wrong), std::logic_error);
}

TEST_F(Learn, EachExerciseFailsUntilItIsRepaired) {
  const std::array repairs{
      R"(local tx = db.begin()
         if tx:insert_if_absent("receipts", record.order_id) then charge(record, tx) end
         tx:commit())",
      R"(if redis.get("paid:" .. record.order_id) then return end
         charge(record, record.order_id)
         redis.set("paid:" .. record.order_id, "1", "24h"))",
      R"(local ok, err = pcall(charge, record, record.order_id)
         if not ok and err.kind ~= "declined" then error(err) end)"};
  ASSERT_EQ(repairs.size(), studies::exercises().size());
  for (std::size_t place = 0; place < repairs.size(); ++place) {
    const std::string number = std::to_string(place + 1);
    const std::vector<std::string> command{"learn", "--exercise", number, "--strategy",
                                           folder / (number + ".lua")};
    EXPECT_TRUE(has(idemsim(command).out, "Wrote"));
    EXPECT_EQ(idemsim(command).code, 1);
    write(number + ".lua", "function handle(record) end");
    EXPECT_EQ(idemsim(command).code, 1);
    write(number + ".lua", std::string("function handle(record) ") + repairs.at(place) + " end");
    EXPECT_TRUE(has(idemsim(command).out, "PASSED"));
  }
}

}  // namespace
}  // namespace idemsim::test::learn_test
