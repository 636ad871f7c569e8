#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numbers>
#include <random>

namespace {

using Wide = std::complex<double>;

constexpr int pairs_per_batch = 50;
constexpr double longest_batch_ms = 200;
constexpr std::size_t least_batches = 3;

Values random_values(std::size_t count) {
  std::minstd_rand random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Values values(count);
  for (auto& value : values) value = {uniform(random), uniform(random)};
  return values;
}

double median_ms(Peer& peer, const Values& samples, double budget_ms) {
  const auto pair_ms = [&](int pairs) {
    if (!peer.scales_the_inverse()) peer.write(samples);
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < 2 * pairs; ++call) peer.transform(call % 2 == 1);
    peer.wait();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
           pairs;
  };
  peer.write(samples);
  pair_ms(1);
  double latest = pair_ms(1);
  const double most = peer.scales_the_inverse() ? pairs_per_batch : 1;
  std::vector<double> times;
  for (double spent = 0; spent < budget_ms || times.size() < least_batches;) {
    const int pairs = static_cast<int>(std::min(std::ceil(longest_batch_ms / latest), most));
    latest = times.emplace_back(pair_ms(pairs));
    spent += latest * pairs;
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / 2;
}

/// In the L2 norm, against float64 sums at 128 frequencies in each of four rows.
double relative_error(const Values& samples, const Values& spectrum, std::size_t side) {
  std::vector<Wide> roots;
  roots.reserve(side);
  for (std::size_t step = 0; step < side; ++step)
    roots.push_back(std::polar(1.0, -2 * std::numbers::pi * step / side));
  std::minstd_rand random(2);
  double error = 0;
  double size = 0;
  for (int row = 0; row < 4; ++row) {
    const std::size_t v = random() % side;
    std::vector<Wide> line(side);
    for (std::size_t y = 0; y < side; ++y) {
      const Wide root = roots[v * y % side];
      for (std::size_t x = 0; x < side; ++x) line[x] += Wide(samples[y * side + x]) * root;
    }
    for (int column = 0; column < 128; ++column) {
      const std::size_t u = random() % side;
      Wide sum;
      for (std::size_t x = 0; x < side; ++x) sum += line[x] * roots[u * x % side];
      error += std::norm(Wide(spectrum[v * side + u]) - sum);
      size += std::norm(sum);
    }
  }
  return std::sqrt(error / size);
}

nlohmann::json figures_of(Peer& peer, std::size_t side, double budget_ms) {
  const Values samples = random_values(side * side);
  const double ms = median_ms(peer, samples, budget_ms);
  Values spectrum(samples.size());
  peer.write(samples);
  peer.transform(false);
  peer.read(spectrum);
  return {{"name", peer.device_name()}, {"ms", ms}, {"error", relative_error(samples, spectrum, side)}};
}

}  // namespace

int time_peer(int argc, char** argv, const std::function<std::unique_ptr<Peer>(std::size_t side)>& make) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2) {
    std::cerr << "usage: " << argv[0] << " MILLISECONDS SIDE...\n";
    return 2;
  }
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    const std::size_t side = std::stoul(*word);
    nlohmann::json row{{"size", {side, side}}};
    try {
      row.update(figures_of(*make(side), side, std::stod(words.front())));
    } catch (const std::runtime_error& error) {
      row["reason"] = error.what();
    }
    std::cout << row << std::endl;
  }
  return 0;
}
