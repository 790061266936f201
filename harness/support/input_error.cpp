#include "harness/support/input_error.hpp"

#include <algorithm>

#include "harness/support/text.hpp"

namespace understudy {
namespace {

std::string one_line(std::string_view cause) {
  std::string line = text::printable(cause);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace

InputError::InputError(std::string_view cause) : std::runtime_error(one_line(cause)) {}

}  // namespace understudy
