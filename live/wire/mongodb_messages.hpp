// The messages of MongoDB's wire protocol
// (https://www.mongodb.com/docs/manual/reference/mongodb-wire-protocol/).
#pragma once

#include <vector>

#include "live/traffic/traffic_observer.hpp"
#include "live/wire/bson.hpp"

namespace idemsim::live {

/// The service's commands run in this database, whichever they name.
inline constexpr const char* mongodb_database = "idemsim";

/// Zero if the first message is incomplete.
std::size_t mongodb_message_size(std::string_view bytes);
bool begins_a_mongodb_request(std::string_view bytes);

/// An OP_MSG, or the OP_QUERY or OP_REPLY of a connection's first `hello`.
struct MongodbMessage {
  explicit MongodbMessage(std::string_view message);
  /// It has no checksum, and never allows several replies.
  std::string bytes() const;

  /// The name of the first field.
  std::string command() const;
  /// The body, with the documents that were sent after it as an array, as the manual shows a
  /// command.
  Bson whole() const;

  /// The message's id, that of the request which it answers, and the opcode.
  std::string header;
  /// What comes between the header and the body.
  std::string lead;
  Bson body;
  std::string sequences;
  bool expects_no_reply = false;
};

void add_clues_in(const Bson& document, Clues& clues);
/// The names of the fields without their values. An array counts as its first item.
std::string shape_of_document(const Bson& document);

}  // namespace idemsim::live
