#include "support/assertions.hpp"

namespace faltung::test {

testing::AssertionResult within_bound(const ConstView& out, const reference::Expectation& expected,
                                      reference::Data data) {
  const auto violation = out.memory() == Memory::host ? reference::violation(out, expected, data)
                                                      : reference::violation(copy_to(out), expected, data);
  return violation ? testing::AssertionFailure() << *violation : testing::AssertionSuccess();
}

testing::AssertionResult fails_with(ErrorKind kind, std::string_view cause,
                                    const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.kind() != kind) return testing::AssertionFailure() << "an error of another kind: " << message;
    if (message.find('\n') != std::string::npos)
      return testing::AssertionFailure() << "several lines: " << message;
    if (message.find(cause) == std::string::npos) {
      return testing::AssertionFailure() << "no mention of '" << cause << "' in: " << message;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "no error";
}

}  // namespace faltung::test
