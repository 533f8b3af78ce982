// SMTP (RFC 5321), as far as a service uses it to send a mail.
#pragma once

#include <string>

#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

/// The size of the first request, or zero if it is incomplete. A request is a line, but DATA is one
/// together with its mail.
std::size_t smtp_request_size(std::string_view bytes);
/// The first word, in upper case.
std::string smtp_verb(std::string_view request);
/// The mail as it is, and as it reads without quoted-printable and without base64.
Clues clues_in_mail(std::string_view mail);

}  // namespace idemsim::live
