#include "harness/runner/protocol.hpp"

#include <fmt/core.h>

#include <array>

#include "harness/support/numbers.hpp"

namespace understudy::runner {

using isolation::Message;

Message to_message(const Request& request) {
  return {std::to_string(static_cast<int>(request.kind)),
          request.subject,
          isolation::pack(request.cases),
          isolation::pack(request.faults),
          fmt::format("{}", request.timeout_seconds),
          std::to_string(request.site_repeats),
          request.blames_swallowing ? "yes" : ""};
}

Request request_from(const Message& message) {
  return {.kind = static_cast<Request::Kind>(std::stoi(message.at(0))),
          .subject = message.at(1),
          .cases = isolation::unpack(message.at(2)),
          .faults = isolation::unpack(message.at(3)),
          .timeout_seconds = std::stod(message.at(4)),
          .site_repeats = std::stoi(message.at(5)),
          .blames_swallowing = !message.at(6).empty()};
}

std::string pack(const cases::Blame& blame) {
  return isolation::pack(Message{blame.function, blame.kind, blame.title, blame.query,
                                 blame.is_of_claim ? "yes" : "", blame.ends_case ? "yes" : "",
                                 blame.other_suspects, std::to_string(blame.extent)});
}

cases::Blame blame_from(std::string_view packed) {
  Message fields = isolation::unpack(packed);
  fields.resize(8);
  return {fields[0],          fields[1],
          fields[2],          fields[3],
          !fields[4].empty(), !fields[5].empty(),
          fields[6],          text::parse_number<std::uint64_t>(fields[7]).value_or(1)};
}

std::string pack(const Frame& frame) {
  return isolation::pack(Message{frame.function, frame.file, std::to_string(frame.line),
                                 frame.module, std::to_string(frame.offset)});
}

Frame frame_from(std::string_view packed) {
  Message fields = isolation::unpack(packed);
  fields.resize(5);
  return {fields[0], fields[1], text::parse_number<int>(fields[2]).value_or(0), fields[3],
          text::parse_number<std::uint64_t>(fields[4]).value_or(0)};
}

std::string pack(const Record& record) {
  return isolation::pack(std::array{static_cast<char>(record.kind) + record.text, record.detail});
}

Message reply_message(const isolation::Ending& ending, std::string packed_records) {
  Message message = isolation::to_message(ending);
  message.push_back(std::move(packed_records));
  return message;
}

Reply reply_from(const Message& message) {
  Reply reply{.ending = isolation::ending_from(message)};
  Message fields = isolation::unpack(message.back());
  for (std::size_t at = 0; at + 1 < fields.size() && !fields[at].empty(); at += 2) {
    reply.records.push_back({static_cast<Record::Kind>(fields[at].front()), fields[at].substr(1),
                             std::move(fields[at + 1])});
  }
  return reply;
}

}  // namespace understudy::runner
