#include "app/http/desk.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPatience = 10s;
constexpr int kBusyTimePerAnswerTime = 25;
constexpr Duration kLongestSitting = 10ms;

}  // namespace

absl::Status Desk::Ask(Question question) {
  Ticket ticket{question};
  std::unique_lock lock(mutex_);
  if (open_) {
    tickets_.push_back(&ticket);
    last_asked_ = Clock::now();
    asked_.notify_one();
    ticket.done.wait_for(lock, kPatience, [&] { return ticket.answered || !open_; });
  }
  if (!ticket.taken) {
    std::erase(tickets_, &ticket);
    return open_ ? Unavailable("the engine is too busy to answer")
                 : Unavailable("this replica is not live yet");
  }
  ticket.done.wait(lock, [&] { return ticket.answered; });
  return absl::OkStatus();
}

Vitals Desk::vitals() const {
  const std::lock_guard lock(mutex_);
  return vitals_;
}

void Desk::Attend(const Engine* engine, const Vitals& vitals, bool idle) {
  std::unique_lock lock(mutex_);
  vitals_ = vitals;
  open_ = engine != nullptr;
  if (!engine) {
    for (Ticket* ticket : tickets_) ticket->done.notify_one();
    return;
  }
  const Duration earned = (Clock::now() - last_attended_) / kBusyTimePerAnswerTime;
  allowance_ = idle ? kLongestSitting : std::min(allowance_ + earned, kLongestSitting);
  for (last_attended_ = Clock::now(); !tickets_.empty() && allowance_ > 0s;) {
    Ticket& ticket = *tickets_.front();
    tickets_.pop_front();
    ticket.taken = true;
    lock.unlock();
    ticket.question(*engine);
    lock.lock();
    ticket.answered = true;
    ticket.done.notify_one();
    const Clock::time_point now = Clock::now();
    allowance_ -= now - std::exchange(last_attended_, now);
  }
}

void Desk::AttendUntil(Clock::time_point end, const Engine& engine, const Vitals& vitals) {
  for (bool more = true; more;) {
    Attend(&engine, vitals, true);
    std::unique_lock lock(mutex_);
    more = asked_.wait_until(lock, end, [&] { return !tickets_.empty(); }) && Clock::now() < end;
  }
}

bool Desk::asked_lately() const {
  const std::lock_guard lock(mutex_);
  return Clock::now() - last_asked_ < 2s;
}

}  // namespace kith
