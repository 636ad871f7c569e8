#pragma once

/// Times a peer as `faltung bench fft` times faltung: square complex64 transforms in place, forward and
/// inverse in turn.

#include <complex>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

using Values = std::vector<std::complex<float>>;

/// A plan with its array.
class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  virtual void write(const Values& values) = 0;
  virtual void read(Values& values) = 0;
  virtual void transform(bool inverse) = 0;
  virtual void wait() {}
  /// If not, the array is written anew after each pair of transforms, outside the time.
  [[nodiscard]] virtual bool scales_the_inverse() const { return true; }
  [[nodiscard]] virtual std::string device_name() const = 0;
};

/// The arguments are the milliseconds for each size, then the sides. Prints a line of JSON for each side,
/// with a time and an error, or with the reason why the peer failed.
int time_peer(int argc, char** argv, const std::function<std::unique_ptr<Peer>(std::size_t side)>& make);
