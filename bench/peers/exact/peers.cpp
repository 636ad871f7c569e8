// Times one product by GMP or NTL on one thread, checks it, and prints a line of JSON.

#include <NTL/lzz_pX.h>
#include <gmp.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr std::size_t least_runs = 3;

double median_ms(const std::function<void()>& work, double budget_ms) {
  work();
  std::vector<double> times;
  for (double spent = 0; spent < budget_ms || times.size() < least_runs; spent += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void print(const char* peer, double ms, bool is_right) {
  std::cout << R"({"peer": ")" << peer << R"(", "ms": )" << ms << R"(, "status": ")"
            << (is_right ? "ok" : "wrong") << "\"}\n";
}

void time_gmp(long bits, double budget_ms) {
  gmp_randstate_t random;
  gmp_randinit_default(random);
  mpz_t a;
  mpz_t b;
  mpz_t product;
  mpz_inits(a, b, product, nullptr);
  for (mpz_ptr operand : {a, b}) {
    mpz_urandomb(operand, random, bits);
    mpz_setbit(operand, bits - 1);
  }
  const double ms = median_ms([&] { mpz_mul(product, a, b); }, budget_ms);
  constexpr unsigned long prime = 4'294'967'291;
  print("GMP", ms, mpz_fdiv_ui(a, prime) * mpz_fdiv_ui(b, prime) % prime == mpz_fdiv_ui(product, prime));
  mpz_clears(a, b, product, nullptr);
  gmp_randclear(random);
}

void time_ntl(long terms, long modulus, double budget_ms) {
  // Where the prime has the roots of unity, NTL is fastest if it is told to use that one alone.
  const bool has_roots = (modulus - 1) % (1L << NTL::NextPowerOfTwo(2 * terms - 1)) == 0;
  has_roots ? NTL::zz_p::UserFFTInit(modulus) : NTL::zz_p::init(modulus);
  const NTL::zz_pX a = NTL::random_zz_pX(terms);
  const NTL::zz_pX b = NTL::random_zz_pX(terms);
  NTL::zz_pX product;
  const double ms = median_ms([&] { NTL::mul(product, a, b); }, budget_ms);
  const NTL::zz_p point = NTL::random_zz_p();
  print("NTL", ms, (NTL::eval(a, point) * NTL::eval(b, point) == NTL::eval(product, point)) != 0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2) {
    time_gmp(std::stol(words[1]), std::stod(words[0]));
  } else if (words.size() == 3) {
    time_ntl(std::stol(words[1]), std::stol(words[2]), std::stod(words[0]));
  } else {
    std::cerr << "usage: " << argv[0] << " MILLISECONDS BITS, or MILLISECONDS TERMS PRIME\n";
    return 2;
  }
  return 0;
}
