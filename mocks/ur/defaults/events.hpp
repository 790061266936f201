#pragma once

#include <ur_api.h>

#include <string_view>

namespace understudy::mocks::ur {

struct NamedCommand {
  std::string_view part_of_name;
  ur_command_t command;
};

/// What the event of that entry point reports as its command.
ur_command_t command_of(std::string_view function);

/// Makes the event of a command that has just run.
void create_event(ur_command_t command, ur_event_handle_t* event);

}  // namespace understudy::mocks::ur
