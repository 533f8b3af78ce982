#include "live/stacks/calling_thread.hpp"

#include <algorithm>
#include <array>

namespace idemsim::live {
namespace {

// Each is a part of the name of a Java package, or of the path of a Python or Node module.
std::vector<std::string_view> clients_of(Service server) {
  if (server == Service::kafka)
    return {"org.apache.kafka.clients.producer.", "kafka/producer/", "/kafkajs/src/producer/"};
  if (server == Service::redis)
    return {"io.lettuce.", "redis.clients.", "org.redisson.", "/redis/", "/@redis/", "/ioredis/"};
  if (server == Service::database) {
    return {"org.postgresql.", "com.mysql.",  "org.mariadb.", "com.mongodb.",      "/psycopg",
            "/pg8000/",        "/pymysql/",   "/MySQLdb/",    "/mysql/connector/", "/pymongo/",
            "/sqlalchemy/",    "/django/db/", "/pg/",         "/pg-pool/",         "/mysql2/",
            "/mongodb/",       "/mongoose/",  "/typeorm/",    "/sequelize/",       "/knex/"};
  }
  return {"jdk.internal.net.http.",
          "sun.net.www.",
          "okhttp3.",
          "org.apache.http.",
          "org.apache.hc.",
          "org.springframework.http.client.",
          "com.sun.mail.",
          "org.eclipse.angus.mail.",
          "/http/client.py",
          "/httpcore/",
          "/smtplib.py",
          "/undici/",
          "/axios/",
          "/nodemailer/"};
}

// As after kafkaTemplate.send(...).get(). The client's own thread makes the call, and the caller's
// stack does not show to which server.
bool waits_for_a_future(const CallStack& thread) {
  constexpr auto waits = std::to_array<std::string_view>(
      {"java.util.concurrent.CompletableFuture.get", "java.util.concurrent.CompletableFuture.join",
       "java.util.concurrent.FutureTask.get", "reactor.core.publisher.BlockingSingleSubscriber."});
  return std::ranges::any_of(waits,
                             std::bind_front(passes_through, std::cref(thread.in_libraries)));
}

bool is_in_a_client_of(Service server, const CallStack& thread) {
  return std::ranges::any_of(clients_of(server),
                             std::bind_front(passes_through, std::cref(thread.in_libraries)));
}

bool is_in_any_client(const CallStack& thread) {
  return std::ranges::any_of(
      std::array{Service::kafka, Service::redis, Service::database, Service::gateway},
      [&thread](Service server) { return is_in_a_client_of(server, thread); });
}

// A @Transactional listener commits after its method has returned. Its proxy, which has no line, is
// then all that the stack has of the service's code.
CallStack split_at_own_code(const Stack& stack, const std::function<bool(const Frame&)>& is_own) {
  CallStack thread;
  for (const Frame& frame : stack) {
    if (frame.line > 0 && is_own(frame)) thread.own.push_back(frame);
    if (thread.own.empty()) thread.in_libraries.push_back(frame);
  }
  const auto proxy = std::ranges::find_if(stack, is_own);
  if (thread.own.empty() && proxy != stack.end()) return {{*proxy}, {stack.begin(), proxy}};
  return thread;
}

}  // namespace

bool passes_through(const Stack& stack, std::string_view library) {
  return std::ranges::any_of(stack, [library](const Frame& frame) {
    return frame.function.find(library) != std::string::npos ||
           frame.file.find(library) != std::string::npos;
  });
}

CallStack stack_of_the_caller(const std::vector<Stack>& threads, Service server,
                              const std::function<bool(const Frame&)>& is_own) {
  std::vector<CallStack> in_own_code;
  for (const Stack& stack : threads) {
    if (CallStack thread = split_at_own_code(stack, is_own); !thread.own.empty())
      in_own_code.push_back(std::move(thread));
  }
  std::vector<CallStack> callers;
  std::ranges::copy_if(in_own_code, std::back_inserter(callers),
                       std::bind_front(is_in_a_client_of, server));
  if (callers.empty()) {
    std::ranges::copy_if(in_own_code, std::back_inserter(callers), [&](const CallStack& thread) {
      // A Python driver that is written in C, such as psycopg2, has no frames.
      const bool is_in_a_c_driver =
          server == Service::database && thread.in_libraries.empty() && in_own_code.size() == 1;
      return is_in_a_c_driver || (waits_for_a_future(thread) && !is_in_any_client(thread));
    });
  }
  if (callers.empty()) return {};
  // In Node, a call such as withTransaction() is still pending while its callback makes another.
  const CallStack& deepest =
      *std::ranges::max_element(callers, {}, [](const CallStack& each) { return each.own.size(); });
  const bool is_clear = std::ranges::all_of(callers, [&deepest](const CallStack& each) {
    return std::ranges::count(deepest.own, each.own.front()) > 0;
  });
  return is_clear ? deepest : CallStack();
}

}  // namespace idemsim::live
