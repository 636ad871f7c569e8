#include "runtime/cpu/interruption.hpp"

#include <utility>

namespace faltung {
namespace {

const Interruption*& innermost() {
  thread_local const Interruption* interruption = nullptr;
  return interruption;
}

}  // namespace

Interruption::Interruption(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost(), this)) {}

Interruption::~Interruption() { innermost() = outer_; }

void Interruption::poll() {
  if (const Interruption* const interruption = innermost()) interruption->check_();
}

bool Interruption::is_armed() { return innermost() != nullptr; }

}  // namespace faltung
