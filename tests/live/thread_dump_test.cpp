// Finding the service's own line in the stacks that a JVM or Python has printed.
#include "live/stacks/thread_dump.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "live/stacks/calling_thread.hpp"

namespace idemsim::test::thread_dump_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string jvm_thread(const std::vector<std::string>& frames) {
  std::string text =
      "\"worker\" #31 prio=5 os_prio=0 cpu=9ms tid=0x00007f nid=0x4d runnable  [0x00007f]\n"
      "   java.lang.Thread.State: RUNNABLE\n";
  for (const std::string& frame : frames)
    text += fmt::format("\tat {}\n\t- locked <0x00000000f0> (a java.lang.Object)\n", frame);
  return text + "\n";
}

std::vector<std::string> places_in(const live::CallStack& stack) {
  std::vector<std::string> places;
  places.reserve(stack.own.size());
  for (const live::Frame& frame : stack.own)
    places.push_back(fmt::format("{}:{}", frame.file, frame.line));
  return places;
}

std::vector<std::string> jvm_caller(const std::string& dump, Service server) {
  return places_in(live::stack_of_the_caller(
      live::stacks_in_jvm_dump(dump), server,
      [](const live::Frame& frame) { return frame.file.starts_with("com/acme/"); }));
}

std::vector<std::string> python_caller(const std::string& dump, Service server) {
  return places_in(live::stack_of_the_caller(
      live::stacks_in_python_dump(dump), server,
      [](const live::Frame& frame) { return frame.file.starts_with("/app/"); }));
}

constexpr const char* in_postgres = "org.postgresql.core.PGStream.receiveChar(PGStream.java:465)";
constexpr const char* in_a_future =
    "java.util.concurrent.CompletableFuture.get(java.base@17.0.15/CompletableFuture.java:2072)";

TEST(JvmThreadDump, GivesTheOwnFramesOfTheThreadThatIsInThatServersClient) {
  const std::string dump =
      jvm_thread({"java.lang.Thread.sleep(java.base@17.0.15/Native Method)",
                  "com.acme.Relay.run(Relay.java:9)"}) +
      jvm_thread({in_a_future, "io.lettuce.core.Futures.awaitOrCancel(Futures.java:244)",
                  "com.acme.Cache$Loader.load(Cache.kt:7)"}) +
      jvm_thread({in_postgres, "jdk.proxy2.$Proxy99.save(jdk.proxy2/Unknown Source)",
                  "com.acme.Ledger$$SpringCGLIB$$0.book(<generated>)",
                  "com.acme.Listener.lambda$on$0(Listener.java:42)",
                  "com.acme.Listener$$Lambda$12/0x00007f.run(Unknown Source)",
                  "com.acme.Listener.on(Listener.java:40)"});
  EXPECT_THAT(jvm_caller(dump, Service::database),
              ElementsAre("com/acme/Listener.java:42", "com/acme/Listener.java:40"));
  EXPECT_THAT(jvm_caller(dump, Service::redis), ElementsAre("com/acme/Cache.kt:7"));
  EXPECT_THAT(jvm_caller(dump, Service::kafka), IsEmpty());
}

TEST(JvmThreadDump, TakesAThreadThatWaitsForAFutureForTheSenderOfARecord) {
  EXPECT_THAT(jvm_caller(jvm_thread({in_a_future, "com.acme.Receipts.send(Receipts.java:18)"}),
                         Service::kafka),
              ElementsAre("com/acme/Receipts.java:18"));
}

TEST(JvmThreadDump, GivesOnlyTheFileOfAListenerThatCommitsAfterItHasReturned) {
  EXPECT_THAT(
      jvm_caller(jvm_thread({in_postgres, "com.acme.Listener$$SpringCGLIB$$0.on(<generated>)"}),
                 Service::database),
      ElementsAre("com/acme/Listener.java:0"));
}

TEST(JvmThreadDump, GivesNoLineIfTwoLinesCouldHaveMadeTheCall) {
  const std::string listener = jvm_thread({in_postgres, "com.acme.Listener.on(Listener.java:40)"});
  const std::string job = jvm_thread({in_postgres, "com.acme.Relay.poll(Relay.java:12)"});
  EXPECT_THAT(jvm_caller(listener + job, Service::database), IsEmpty());
  EXPECT_THAT(jvm_caller(listener + listener, Service::database),
              ElementsAre("com/acme/Listener.java:40"));
}

TEST(JvmThreadDump, SkipsAnExceptionInTheLogAndSurvivesBeingCutOffAnywhere) {
  const std::string dump = jvm_thread({in_postgres, "com.acme.Listener.on(Listener.java:40)"}) +
                           "java.io.IOException\n\tat com.acme.Old.run(Old.java:1)\n";
  EXPECT_THAT(jvm_caller(dump, Service::database), ElementsAre("com/acme/Listener.java:40"));
  for (std::size_t size = 0; size < dump.size(); ++size)
    EXPECT_LE(jvm_caller(dump.substr(0, size), Service::database).size(), 1U);
}

TEST(PythonThreadDump, GivesTheOwnFramesOfTheThreadThatIsInThatServersClient) {
  const std::string dump = R"(Thread 0x00007f01 (most recent call first):
  File "/app/jobs.py", line 5 in repeat

Current thread 0x00007f02 (most recent call first):
  File "/usr/lib/python3.11/socket.py", line 706 in readinto
  File "/usr/lib/python3.11/http/client.py", line 279 in _read_status
  File "/app/pay.py", line 42 in charge
  File "/app/main.py", line 7 in <module>
Traceback (most recent call last):
  File "/app/old.py", line 1, in run
)";
  EXPECT_THAT(python_caller(dump, Service::gateway),
              ElementsAre("/app/pay.py:42", "/app/main.py:7"));
  EXPECT_THAT(python_caller(dump, Service::database), IsEmpty());
}

TEST(PythonThreadDump, TakesTheOnlyThreadForTheCallerOfADriverThatIsWrittenInC) {
  const std::string dump =
      "Current thread 0x01 (most recent call first):\n  File \"/app/pay.py\", line 9 in book\n";
  EXPECT_THAT(python_caller(dump, Service::database), ElementsAre("/app/pay.py:9"));
  EXPECT_THAT(python_caller(dump, Service::kafka), IsEmpty());
}

TEST(NodePromises, TheInnermostOfTwoNestedCallsIsTheCaller) {
  const std::string dump = R"(Promise (most recent call first):
  File "/node_modules/mongodb/sessions.js", line 80 in withTransaction
  File "/app/pay.js", line 20 in handle

Promise (most recent call first):
  File "/node_modules/mongodb/collection.js", line 154 in insertOne
  File "/app/pay.js", line 9 in book
  File "/node_modules/mongodb/sessions.js", line 95 in withTransaction
  File "/app/pay.js", line 20 in handle
)";
  EXPECT_THAT(python_caller(dump, Service::database),
              ElementsAre("/app/pay.js:9", "/app/pay.js:20"));
}

}  // namespace
}  // namespace idemsim::test::thread_dump_test
