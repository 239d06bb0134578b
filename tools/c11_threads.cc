// Debian's librdkafka starts C11 threads, which ThreadSanitizer does not see and then crashes in.
// Linked into that build alone, these put POSIX threads in their place.
#include <cstdint>
#include <functional>
#include <memory>

#include <pthread.h>
#include <threads.h>

namespace {

using Start = std::function<int()>;

void* Run(void* start) {
  const std::intptr_t result = (*std::unique_ptr<Start>(static_cast<Start*>(start)))();
  return reinterpret_cast<void*>(result);  // NOLINT(performance-no-int-to-ptr)
}

int Outcome(int error) { return error == 0 ? thrd_success : thrd_error; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int thrd_create(thrd_t* thread, thrd_start_t start, void* argument) {
  return Outcome(pthread_create(thread, nullptr, Run, new Start(std::bind_front(start, argument))));
}

extern "C" int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (result) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(returned));
  return Outcome(error);
}
// NOLINTEND(readability-identifier-naming)
