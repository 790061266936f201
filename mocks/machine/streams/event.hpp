#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "mocks/machine/memory/shared_file.hpp"
#include "mocks/machine/objects.hpp"

namespace understudy::mocks::machine {

class Scheduler;
struct Operation;
struct Stream;

/// Its functions may let go of the lock, and it is safe to destroy the event meanwhile.
class Event : public Object, public std::enable_shared_from_this<Event> {
 public:
  static constexpr Kind kind = Kind::event;

  /// Lets other processes record it and wait for it. False for a file that holds no event.
  bool share_through(std::unique_ptr<SharedFile> file);
  static std::unique_ptr<SharedFile> create_file();
  /// Null unless it is shared.
  [[nodiscard]] const SharedFile* file() const;

  void record(Scheduler& scheduler, Stream& stream);
  /// These three concern the latest record. With none, there is nothing to wait for.
  void order_before(Scheduler& scheduler, Stream& stream);
  bool wait(Scheduler& scheduler);
  bool poll(Scheduler& scheduler);

  /// This process's latest, or null.
  [[nodiscard]] std::shared_ptr<const Operation> recording() const { return recording_; }

  bool timed = true;

 private:
  class Shared;

  /// If another process made the latest record: says whether that has finished. Else empty.
  [[nodiscard]] std::function<bool()> foreign_record() const;

  std::shared_ptr<Operation> recording_;
  int not_ready_answers_ = -1;
  std::shared_ptr<Shared> shared_;
  std::uint64_t own_record_ = 0;
};

}  // namespace understudy::mocks::machine
