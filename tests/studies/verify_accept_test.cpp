// `verify --accept`, which lets known findings pass and nothing else.
#include <boost/algorithm/string/replace.hpp>
#include <gmock/gmock.h>

#include "tests/support/command_line.hpp"

namespace idemsim::test::verify_accept_test {
namespace {

using testing::HasSubstr;

// It relies on the gateway's key alone, so a crash of more than a day charges twice.
constexpr std::string_view handler =
    R"(settings{client = {max_attempts = "unlimited", on_exhausted = "dead-letter"}}
local function key_for(record) return record.order_id end
function handle(record)
  local ok, err = pcall(charge, record, key_for(record))
  if not ok and err.kind ~= "declined" then error(err) end
end
)";

class Accept : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    ASSERT_EQ(verify(std::string(handler), {"--save", folder / "known"}).code, 1);
  }
  Output verify(const std::string& source, std::vector<std::string> flags,
                const std::string& name = "mine.lua") {
    flags.insert(flags.begin(), {"verify", write(name, source), "--faults", "crash", "--effort",
                                 "quick", "--no-fixes"});
    return idemsim(flags);
  }
  Output accepting(const std::string& source, std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--accept", folder / "known"});
    return verify(source, flags);
  }
};

TEST_F(Accept, ListsAKnownFindingAndPassesEvenIfItsLineHasMoved) {
  const Output output = accepting("\n\n" + std::string(handler));
  EXPECT_EQ(output.code, 0) << output.out;
  EXPECT_THAT(output.out, HasSubstr("ACCEPTED: mine can charge an order twice"));
  EXPECT_THAT(output.out, HasSubstr("double-charge (accepted)"));
  EXPECT_THAT(accepting(std::string(handler), {"--format", "junit"}).out,
              HasSubstr(R"(failures="0" errors="0")"));
  EXPECT_EQ(accepting(std::string(handler), {"--fail-fast"}).code, 0);
}

TEST_F(Accept, FailsForAnEasierWayToTheSameFailure) {
  const Output output = accepting(
      boost::replace_first_copy(std::string(handler), "return record.order_id", "return new_id()"));
  EXPECT_EQ(output.code, 1) << output.out;
}

TEST_F(Accept, FailsForAnotherBug) {
  const Output output = accepting(boost::replace_first_copy(
      std::string(handler), "function handle(record)\n",
      "function handle(record)\n  if record.amount > 900000 then return end\n"));
  EXPECT_EQ(output.code, 1) << output.out;
  EXPECT_THAT(output.out, HasSubstr("1. lost-order, caused"));
}

TEST_F(Accept, ANewFindingIsNotSavedAmongTheAcceptedOnes) {
  std::filesystem::rename(folder / "known", folder / "found");
  const Output output = verify(
      boost::replace_first_copy(std::string(handler), "return record.order_id", "return new_id()"),
      {"--accept", folder / "found"});
  EXPECT_THAT(output.out, HasSubstr("--save unaccepted/"));
}

// Its third delivery has another key, which takes two crashes of a few seconds.
TEST_F(Accept, OneLongFaultHidesNoPairOfShortOnesAndNeitherDoesAFailureWithNoFault) {
  for (const std::string invariant : {"", R"(invariant("never", function() return false end))"}) {
    std::filesystem::remove_all(folder / "known");
    const auto with_key = [&invariant](std::string_view key) {
      return boost::replace_first_copy(
                 std::string(handler), "return record.order_id",
                 R"(local n = redis.incr(record.order_id) return record.order_id .. )" +
                     std::string(key)) +
             invariant;
    };
    const auto verify_fully = [this](const std::string& source, const char* flag) {
      return idemsim({"verify", write("mine.lua", source), "--faults", "crash", "--no-fixes", flag,
                      folder / "known"});
    };
    ASSERT_EQ(verify_fully(with_key(R"("")"), "--save").code, 1);
    EXPECT_EQ(verify_fully(with_key(R"("")"), "--accept").code, 0) << invariant;
    EXPECT_EQ(verify_fully(with_key(R"((n == 3 and "again" or ""))"), "--accept").code, 1)
        << invariant;
  }
}

TEST_F(Accept, AFindingOfAnotherHandlerAcceptsNothing) {
  const Output output = verify(std::string(handler), {"--accept", folder / "known"}, "other.lua");
  EXPECT_EQ(output.code, 1);
  EXPECT_THAT(output.err, HasSubstr("another handler"));
}

TEST_F(Accept, ASearchThatIsNotCompleteDoesNotPass) {
  EXPECT_EQ(accepting(std::string(handler), {"--shard", "1/2", "--db", folder / "shard.db"}).code,
            3);
}

}  // namespace
}  // namespace idemsim::test::verify_accept_test
