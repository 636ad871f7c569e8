#include "robustness/faults.hpp"

#include <atomic>
#include <cstdlib>
#include <new>
#include <ostream>

namespace faltung::test {
namespace {

struct State {
  std::atomic<Fault> kind = Fault::none;
  std::atomic<std::int64_t> calls_that_pass = 0;
  std::atomic<std::int64_t> calls = 0;
  std::atomic<std::int64_t> on_heap = 0;
  std::atomic<std::int64_t> in_drivers = 0;
};

constinit State state;
thread_local bool is_inside_driver = false;
thread_local bool asked_for_fault = false;

}  // namespace

ScopedFault::ScopedFault(Fault kind, std::int64_t calls_that_pass) {
  state.calls = 0;
  state.calls_that_pass = calls_that_pass;
  state.kind = kind;
  asked_for_fault = true;
}

ScopedFault::~ScopedFault() {
  state.kind = Fault::none;
  asked_for_fault = false;
}

std::int64_t ScopedFault::calls() { return state.calls; }

bool ScopedFault::has_struck() { return state.calls > state.calls_that_pass; }

bool strikes(Fault kind) {
  return kind != Fault::none && kind == state.kind && state.calls++ == state.calls_that_pass;
}

InsideDriver::InsideDriver() : was_inside_(is_inside_driver) { is_inside_driver = true; }

InsideDriver::~InsideDriver() { is_inside_driver = was_inside_; }

std::ostream& operator<<(std::ostream& stream, const LiveObjects& objects) {
  return stream << objects.on_heap << " blocks on the heap and " << objects.in_drivers << " in drivers";
}

LiveObjects live_objects() { return {state.on_heap, state.in_drivers}; }

void count_driver_objects(int change) { state.in_drivers += change; }

std::function<void(std::string&)>& source_editor() {
  static std::function<void(std::string&)> editor;
  return editor;
}

}  // namespace faltung::test

using namespace faltung::test;

extern "C" void* __real_aligned_alloc(std::size_t alignment, std::size_t bytes);

extern "C" void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return strikes(Fault::host_array) ? nullptr : __real_aligned_alloc(alignment, bytes);
}

void* operator new(std::size_t bytes) {
  const bool fails = asked_for_fault && !is_inside_driver && strikes(Fault::heap);
  void* block = fails ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  ++state.on_heap;
  return block;
}

void operator delete(void* block) noexcept {
  if (block != nullptr) --state.on_heap;
  std::free(block);
}

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++state.on_heap;
  return std::malloc(bytes);
}

void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
