#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace understudy::cli {

enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33 };

/// In colour only for a terminal, and not under NO_COLOR.
std::string painted(std::FILE* stream, Colour colour, std::string_view text);

/// "understudy: message", as one line on standard error.
void say(std::string_view message);

/// One line on standard error that is rewritten in place. A log gets a new one now and then.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  /// False while the last text is fresh.
  [[nodiscard]] bool is_due() const;
  void show(std::string_view text);
  void erase();

 private:
  bool is_terminal_;
  bool is_shown_ = false;
  double due_at_ = 0;
};

}  // namespace understudy::cli
