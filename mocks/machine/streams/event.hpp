#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "mocks/machine/memory/shared_file.hpp"
#include "mocks/machine/streams/scheduler.hpp"

namespace understudy::mocks::machine {

/// Its functions may let go of the lock, and it is safe to destroy the event meanwhile.
class Event : public Object, public std::enable_shared_from_this<Event> {
 public:
  static constexpr Kind kind = Kind::event;

  /// Makes one that other processes can record and wait for. Null for a file that holds no event.
  static std::shared_ptr<Event> create_shared(Objects& objects, int device,
                                              std::unique_ptr<SharedFile> file);
  /// Null unless it is shared.
  [[nodiscard]] const SharedFile* file() const { return file_.get(); }

  void record(Scheduler& scheduler, Stream& stream);
  /// The two halves of that, for a graph, which submits the command itself.
  Command begin_record(Timeline& timeline, const Stream& stream);
  void end_record(Timeline& timeline, const Position& record);
  /// These two concern this process's latest record. The time is final once that has finished.
  [[nodiscard]] const Position& latest_record() const { return record_; }
  [[nodiscard]] std::uint64_t time_ns() const { return time_ns_ + (delay_ns_ ? *delay_ns_ : 0); }

  /// These three concern the latest record. With none, there is nothing to wait for.
  void order_before(Scheduler& scheduler, Stream& stream);
  bool wait(Scheduler& scheduler);
  bool poll(Scheduler& scheduler);

  bool timed = false;
  Handle created_stream = 0;  // of the latest record, if the program created that one

 private:
  /// Unset unless another process made the latest record.
  [[nodiscard]] std::optional<IpcWait> foreign_record() const;

  static void note_wait(Scheduler& scheduler, const IpcWait& foreign);

  Position record_;
  std::uint64_t time_ns_ = 0;
  std::shared_ptr<std::uint64_t> delay_ns_;
  int not_ready_answers_ = -1;
  std::unique_ptr<SharedFile> file_;
  IpcRecord own_record_{};
};

}  // namespace understudy::mocks::machine
