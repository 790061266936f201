#pragma once

#include <stdexcept>

namespace understudy {

/// The user's input is at fault. The message is one line that names the cause; exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace understudy
