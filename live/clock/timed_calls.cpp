#include "live/clock/timed_calls.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include <sys/syscall.h>

namespace idemsim::live {
namespace {

struct TimedCall {
  enum class If : std::uint8_t { always, not_null, positive, sockets_have_timeouts };

  long number;
  std::string_view name;
  If is_timed;
  /// Which of the arguments is the timeout.
  int argument = 0;
};

constexpr auto timed_calls = [] {
  using enum TimedCall::If;
  return std::to_array<TimedCall>({
      {SYS_futex, "futex", not_null, 3},
      {SYS_futex_waitv, "futex_waitv", not_null, 3},
      {SYS_nanosleep, "nanosleep", always},
      {SYS_clock_nanosleep, "clock_nanosleep", always},
      // Linux resumes a timed call with this one, as after a pause.
      {SYS_restart_syscall, "restart_syscall", always},
      {SYS_ppoll, "ppoll", not_null, 2},
      {SYS_pselect6, "pselect", not_null, 4},
      {SYS_epoll_pwait, "epoll_pwait", positive, 3},
      {SYS_epoll_pwait2, "epoll_pwait2", not_null, 3},
      {SYS_rt_sigtimedwait, "sigtimedwait", not_null, 2},
      {SYS_semtimedop, "semtimedop", not_null, 3},
      {SYS_mq_timedreceive, "mq_timedreceive", not_null, 4},
      {SYS_io_getevents, "io_getevents", not_null, 4},
      {SYS_io_uring_enter, "io_uring_enter", always},
      {SYS_read, "read with SO_RCVTIMEO", sockets_have_timeouts},
      {SYS_recvfrom, "recv with SO_RCVTIMEO", sockets_have_timeouts},
      {SYS_recvmsg, "recvmsg with SO_RCVTIMEO", sockets_have_timeouts},
      {SYS_write, "write with SO_SNDTIMEO", sockets_have_timeouts},
      {SYS_sendto, "send with SO_SNDTIMEO", sockets_have_timeouts},
#ifdef SYS_poll
      {SYS_poll, "poll", positive, 2},
      {SYS_select, "select", not_null, 4},
      {SYS_epoll_wait, "epoll_wait", positive, 3},
#endif
  });
}();

std::uint64_t argument_in(std::string_view line, int position) {
  for (; position >= 0 && !line.empty(); --position)
    line.remove_prefix(std::min(line.find('x'), line.size() - 1) + 1);
  std::uint64_t value = 0;
  std::from_chars(line.data(), line.data() + line.size(), value, 16);
  return value;
}

}  // namespace

std::string_view timed_call_in(std::string_view line, bool has_socket_timeouts) {
  long number = -1;
  std::from_chars(line.data(), line.data() + line.size(), number);
  const auto call = std::ranges::find(timed_calls, number, &TimedCall::number);
  if (call == timed_calls.end()) return "";
  const std::uint64_t timeout = argument_in(line, call->argument);
  const bool is_timed =
      call->is_timed == TimedCall::If::always ||
      (call->is_timed == TimedCall::If::not_null && timeout != 0) ||
      (call->is_timed == TimedCall::If::positive && static_cast<std::int32_t>(timeout) > 0) ||
      (call->is_timed == TimedCall::If::sockets_have_timeouts && has_socket_timeouts);
  return is_timed ? call->name : "";
}

}  // namespace idemsim::live
