// Events that own their text, for work that needs them all at once.
#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <vector>

#include "state/event.h"

namespace kith {

class EventLog {
 public:
  void Add(Event event) {
    event.id = Copy(event.id);
    event.other = Copy(event.other);
    event.label = Copy(event.label);
    const std::span<AttributeView> attributes = Copy(event.attributes);
    for (AttributeView& attribute : attributes) {
      attribute = {Copy(attribute.name), Copy(attribute.value)};
    }
    event.attributes = attributes;
    events_.push_back(event);
  }

  void Clear() {
    events_.clear();
    arena_->release();
  }

  void SortByStamp() { std::ranges::stable_sort(events_, {}, &Event::stamp); }

  std::size_t size() const { return events_.size(); }
  auto begin() const { return events_.begin(); }
  auto end() const { return events_.end(); }

 private:
  template <class T>
  std::span<T> Copy(std::span<const T> items) {
    if (items.empty()) return {};
    T* const copy = std::pmr::polymorphic_allocator<T>(arena_.get()).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }
  std::string_view Copy(std::string_view text) { return {Copy<char>(text).data(), text.size()}; }

  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
  std::vector<Event> events_;
};

}  // namespace kith
