#include "models/ledger/source_lines.hpp"

#include <type_traits>

#include <boost/mp11/algorithm.hpp>

namespace idemsim {

template <class Kind>
int SourceLines::line_of(const Kind& happened) const {
  using boost::mp11::mp_contains;
  using boost::mp11::mp_list;
  if constexpr (std::is_same_v<Kind, event::AttemptFailed>) {
    const auto [service, kind] = happened.error;
    const bool from_the_handler = kind == ErrorKind::application || kind == ErrorKind::send_failed;
    if (service == Service::kafka && !from_the_handler) return 0;
  }
  if constexpr (std::is_same_v<Kind, event::CallFailed>) {
    if (info_of(happened.operation).errors == ErrorFamily::coordinator) return 0;
  }
  if constexpr (mp_contains<mp_list<event::Charged, event::ChargeReplayed>, Kind>::value) {
    return at(charges_, {happened.host, happened.payment});
  } else if constexpr (mp_contains<mp_list<event::EffectHappened, event::RepeatDropped,
                                           event::Published, event::Refunded>,
                                   Kind>::value) {
    return at(effects_, {happened.host, happened.payment});
  } else if constexpr (mp_contains<mp_list<event::InvariantBroken, event::LuaError>, Kind>::value) {
    return happened.line;
  } else if constexpr (mp_contains<mp_list<event::CallEnded, event::CallFailed, event::Handled,
                                           event::AttemptFailed, event::Logged>,
                                   Kind>::value) {
    return at(current_, {happened.host, happened.payment});
  } else {
    return 0;
  }
}

int SourceLines::of(const Event& event) const {
  return visit([this](const auto& each) { return line_of(each); }, event);
}

}  // namespace idemsim
