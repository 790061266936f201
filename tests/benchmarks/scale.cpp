// The programs that scale.py runs at two sizes: `scale_program NAME COUNT`.

#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/mocks/machine/processes.hpp"

namespace {

constexpr int slot_bytes = 64;

struct Stream {
  Stream() { WANT_OK(hipStreamCreateWithFlags(&handle, hipStreamNonBlocking)); }
  ~Stream() { WANT_OK(hipStreamDestroy(handle)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  hipStream_t handle = nullptr;
};

void chain_streams(char* data, int count) {
  const std::vector<Stream> streams(count);
  hipEvent_t last = nullptr;
  WANT_OK(hipEventCreate(&last));
  for (const Stream& stream : streams) {
    WANT_OK(hipStreamWaitEvent(stream.handle, last, 0));
    WANT_OK(hipMemsetAsync(data, 1, slot_bytes, stream.handle));
    WANT_OK(hipEventRecord(last, stream.handle));
  }
  WANT_OK(hipEventDestroy(last));
}

/// Each bit of the number picks one of two functions, so each number has a cause of its own.
template <bool is_odd = false>
void fill_by_path(char* data, std::size_t size_bytes, int path, int bits = 16) {
  if (bits == 0) return (void)hipMemset(data, 0, size_bytes);
  if (path % 2 == 0) return fill_by_path<false>(data, size_bytes, path / 2, bits - 1);
  fill_by_path<true>(data, size_bytes, path / 2, bits - 1);
}

void raise_findings(char* data, int count) {
  for (int path = 0; path < count; ++path) fill_by_path(data + 1, SIZE_MAX / 2, path);
}

void call_from_many_sites(char* data, int count) {
  for (int path = 0; path < count; ++path) fill_by_path(data, slot_bytes, path);
}

void start_threads(char* data, int count) {
  std::vector<std::jthread> threads;
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([=] {
      const Stream stream;
      for (int round = 0; round < 20; ++round) {
        WANT_OK(hipMemsetAsync(data + index * slot_bytes, round, slot_bytes, stream.handle));
        WANT_OK(hipStreamSynchronize(stream.handle));
      }
    });
  }
}

/// The CPU fills each slot while those before it are pending, and then polls each result.
void queue_copies(char* data, int count) {
  volatile char* slots = nullptr;
  WANT_OK(hipHostMalloc(const_cast<char**>(&slots), std::size_t{2} * count * slot_bytes));
  char* in = const_cast<char*>(slots);
  char* out = in + count * slot_bytes;
  for (int at = 0; at < count * slot_bytes; at += slot_bytes) {
    slots[at] = 1;
    WANT_OK(hipMemcpyAsync(data + at, in + at, slot_bytes, hipMemcpyDefault));
    WANT_OK(hipMemcpyAsync(out + at, data + at, slot_bytes, hipMemcpyDefault));
  }
  for (int at = 0; at < count * slot_bytes; at += slot_bytes) {
    while (slots[count * slot_bytes + at] == 0) continue;
  }
  WANT_OK(hipHostFree(in));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(char*, int)> programs{{"chained streams", chain_streams},
                                                             {"distinct findings", raise_findings},
                                                             {"call sites", call_from_many_sites},
                                                             {"threads", start_threads},
                                                             {"pending copies", queue_copies}};
  WANT(argc == 3);
  const int count = std::stoi(argv[2]);
  char* data = nullptr;
  WANT_OK(hipMalloc(&data, count * slot_bytes));
  programs.at(argv[1])(data, count);
  WANT_OK(hipFree(data));
}
