// Blurs an image in host memory, on whichever device finishes first.

#include <cmath>
#include <faltung/faltung.hpp>
#include <iostream>
#include <vector>

int main() try {
  std::vector<std::uint16_t> pixels(48 * 64);
  pixels[0] = 900;
  const std::vector<float> taps(3 * 3, 1);

  const faltung::Array blurred =
      faltung::convolve(faltung::ConstView(pixels.data(), {48, 64}), faltung::ConstView(taps.data(), {3, 3}),
                        {.boundary = faltung::Boundary::reflect, .normalize = true});

  // Reflected at two edges, the bright pixel falls under four of the nine taps.
  const float corner = blurred.data<float>()[0];
  std::cout << "The corner is " << corner << ", and should be 400.\n";
  return std::abs(corner - 400) < 0.01 ? 0 : 1;
} catch (const faltung::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
