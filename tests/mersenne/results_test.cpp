#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/fail.hpp"
#include "faltung/faltung.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "runtime/cpu/cpu.hpp"
#include "testing.hpp"

namespace faltung::mersenne {
namespace {

using test::fails_with;
using MersenneResults = MersenneFixture;
using MersenneArguments = MersenneFixture;
using MersennePlanning = MersenneFixture;

TEST_F(MersenneResults, ExactlyTheKnownPrimesUpTo5000) {
  const std::set<std::int64_t> known{2,   3,   5,   7,   13,   17,   19,   31,   61,   89,
                                     107, 127, 521, 607, 1279, 2203, 2281, 3217, 4253, 4423};
  for (mpz_class prime = 2; prime <= 5000; mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t())) {
    const std::int64_t exponent = prime.get_si();
    options.shift = exponent / 3;
    ASSERT_EQ(lucas_lehmer(exponent, options).is_prime, known.contains(exponent)) << exponent;
    ASSERT_EQ(prp(exponent, {}, options).is_prime, known.contains(exponent)) << exponent;
  }
  EXPECT_EQ(notices, std::vector<std::string>());
}

TEST_F(MersenneResults, LargerPrimes) {
  options.shift.reset();
  EXPECT_TRUE(prp(44497, {}, options).is_prime);
  EXPECT_TRUE(lucas_lehmer(86243, options).is_prime);
}

TEST_F(MersenneResults, FinalResiduesAgreeWithGmp) {
  for (const std::int64_t exponent : {3, 11, 67, 127, 2309}) {
    const mpz_class modulus = mersenne_number(exponent);
    mpz_class fermat = 3;
    mpz_powm(fermat.get_mpz_t(), fermat.get_mpz_t(), mpz_class(modulus - 1).get_mpz_t(), modulus.get_mpz_t());
    const Result result = prp(exponent, {}, options);
    EXPECT_EQ(result.res64, low_bits(fermat));
    EXPECT_EQ(result.res2048.size(), 512);
    EXPECT_EQ(mpz_class(result.res2048, 16), fermat % (mpz_class(1) << 2048));
    EXPECT_EQ(result.residue_type, 1);
    EXPECT_EQ(lucas_lehmer(exponent, options).res64, low_bits(squared(4, exponent - 2, exponent, 2)));
  }
}

TEST_F(MersenneResults, EveryLimitUpToAndPastTheEnd) {
  for (const std::int64_t exponent : {2, 3, 11, 31}) {
    for (std::int64_t limit = 0; limit < exponent + 4; ++limit) {
      const Result lucas = lucas_lehmer(exponent, stored(limit));
      const Result fermat = prp(exponent, {}, stored(limit));
      ASSERT_EQ(lucas.res64, low_bits(squared(4, limit, exponent, 2))) << exponent << ' ' << limit;
      ASSERT_EQ(fermat.res64, low_bits(squared(3, limit, exponent))) << exponent << ' ' << limit;
      ASSERT_EQ(std::pair(lucas.iteration, fermat.iteration), std::pair(limit, limit));
      ASSERT_FALSE(lucas.is_finished || fermat.is_finished || lucas.is_prime || fermat.is_prime);
    }
    EXPECT_EQ(lucas_lehmer(exponent, stored()).is_prime, exponent != 11);
    EXPECT_EQ(prp(exponent, {}, stored()).is_prime, exponent != 11);
  }
  EXPECT_EQ(notices, std::vector<std::string>());
}

TEST_F(MersenneResults, Cofactors) {
  EXPECT_TRUE(prp(11, {{"23"}}, options).is_prime);
  EXPECT_FALSE(prp(29, {{"233"}}, options).is_prime);
  EXPECT_TRUE(prp(29, {{"233", "01103"}}, options).is_prime);
  EXPECT_FALSE(prp(1013, {{"6079"}}, options).is_prime);
  EXPECT_TRUE(prp(1063, {{"1485761479"}}, options).is_prime);

  const Result result = prp(130439, {{"260879"}}, options);
  EXPECT_TRUE(result.is_prime);
  EXPECT_EQ(result.residue_type, 5);
  EXPECT_TRUE(result.res2048.ends_with("553AE8AB0A62D1C4"));
  EXPECT_EQ(result.known_factors, std::vector<std::string>{"260879"});
}

TEST_F(MersenneResults, CertificationAgreesWithGmp) {
  constexpr std::int64_t exponent = 9941;
  const mpz_class start = squared(5, 100, exponent);
  write_file(folder / "M9941.cert", little_endian(start, exponent));
  const std::string end = little_endian(squared(start, 777, exponent), exponent);
  std::array<unsigned char, 32> hash{};
  ASSERT_EQ(EVP_Digest(end.data(), end.size(), hash.data(), nullptr, EVP_sha3_256(), nullptr), 1);
  std::string expected;
  for (const unsigned char byte : hash) expected.insert(0, fmt::format("{:02x}", byte));

  EXPECT_EQ(certify(exponent, folder / "M9941.cert", 777, stored(300)).res64,
            low_bits(squared(start, 300, exponent)));
  Faults faults = fault_at(9);
  const Result result = run_certification(exponent, folder / "M9941.cert", 777, stored(), faults.setting());
  EXPECT_EQ(result.sha3_hash, expected);
  EXPECT_EQ(result.checks_failed, 1);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "another start or number of squarings",
                         [&] { std::ignore = certify(exponent, folder / "M9941.cert", 778, stored()); }));
}

TEST_F(MersenneResults, ProgressIsReportedOnTheWay) {
  std::vector<Progress> seen;
  options.on_progress = [&](const Progress& now) { return seen.push_back(now), true; };
  std::ignore = run_prp(9941, {}, options, {.check_iterations = 500});
  ASSERT_GE(seen.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(seen, {}, &Progress::iteration));
  const Progress& last = seen.back();
  EXPECT_EQ(last.total, 9941);
  EXPECT_GT(last.microseconds_per_iteration, 0);
  EXPECT_NEAR(last.seconds_left, 1e-6 * last.microseconds_per_iteration * (9941.0 - last.iteration), 1e-9);
  EXPECT_EQ(last.res64, low_bits(squared(3, last.res64_iteration, 9941)));
}

TEST(MersenneResultLine, HasTheFieldsOfEachKindOfWork) {
  Result result;
  result.exponent = 11;
  result.iteration = 9;
  result.res64 = 0x6C8;
  result.shift = 3;
  result.length = 64;
  result.checks_failed = 17;
  result.timestamp = 1'700'000'000;
  EXPECT_EQ(result_line(result), R"({"exponent":11,"iteration":9,"res64":"00000000000006C8"})");

  const std::string tail = fmt::format(R"("shift-count":3,"fft-length":64,"program":{{"name":"faltung",)"
                                       R"("version":"{}"}},"timestamp":"2023-11-14 22:13:20")",
                                       version());
  result.is_finished = true;
  EXPECT_EQ(
      result_line(result, {"a\"b\n", "\xff", "0A"}),
      R"({"status":"C","exponent":11,"worktype":"LL","res64":"00000000000006C8","error-code":"000000F0",)" +
          tail + R"(,"user":"a\"b\n","computer":"�","aid":"0A"})");

  result.test = mersenne::Test::prp;
  result.is_prime = true;
  result.res2048 = "06C8";
  result.residue_type = 5;
  result.known_factors = {"23"};
  result.proof_power = 2;
  result.proof_md5 = "ab";
  EXPECT_EQ(result_line(result),
            R"({"status":"P","exponent":11,"worktype":"PRP-3","res64":"00000000000006C8","residue-type":5,)"
            R"("res2048":"06C8","known-factors":["23"],"errors":{"gerbicz":17},)"
            R"("proof":{"version":2,"power":2,"hashsize":64,"md5":"ab"},)" +
                tail + "}");

  result.test = mersenne::Test::certification;
  result.sha3_hash = "cd";
  EXPECT_EQ(result_line(result),
            R"({"exponent":11,"worktype":"Cert","sha3-hash":"cd","squarings":9,"errors":{"gerbicz":17},)" +
                tail + "}");
}

TEST_F(MersenneArguments, ExponentsAndFactorsAreRefusedBeforeAnyFileIsMade) {
  const auto refuses = [&](std::string_view cause, std::int64_t exponent,
                           const PrpOptions& prp_options = {}) {
    return fails_with(ErrorKind::invalid_argument, cause,
                      [&] { std::ignore = prp(exponent, prp_options, stored()); });
  };
  EXPECT_TRUE(refuses("9943 is composite (61 x 163)", 9943));
  EXPECT_TRUE(refuses("is composite", 44711 * 44711));
  for (const std::int64_t exponent : {-7, 0, 1, 2'000'000'011})
    EXPECT_TRUE(refuses("out of range", exponent));
  EXPECT_TRUE(refuses("47 does not divide M11", 11, {{"23", "47"}}));
  EXPECT_TRUE(refuses("repeats", 11, {{"23", "23"}}));
  EXPECT_TRUE(refuses("nothing is left", 11, {{"23", "89"}}));
  EXPECT_TRUE(refuses("too small", 11, {{"1"}}));
  EXPECT_TRUE(refuses("digits; at most", 11, {{std::string(1'000'000, '7')}}));
  for (const char* text : {"", "-23", "2 3", "0x17", "23\n"}) EXPECT_TRUE(refuses("decimal", 11, {{text}}));
  EXPECT_TRUE(refuses("proof power is 13", 11, {.proof_power = 13}));
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_argument, "composite", [&] { std::ignore = lucas_lehmer(4, stored()); }));
  EXPECT_FALSE(exists(folder));
}

TEST_F(MersenneArguments, Options) {
  const auto refuses = [&](std::string_view cause, const Options& bad,
                           ErrorKind kind = ErrorKind::invalid_argument) {
    return fails_with(kind, cause, [&] { std::ignore = prp(9941, {}, bad); });
  };
  EXPECT_TRUE(refuses("unknown method 'fft'", {.method = "fft"}));
  EXPECT_TRUE(refuses("the length is -1", {.length = -1}));
  for (const std::int64_t length : {5, 65536}) {
    EXPECT_TRUE(refuses("at length " + std::to_string(length) + "; use one such as 156,",
                        {.device = "cpu", .method = "gmp", .length = length}, ErrorKind::unsupported));
  }
  EXPECT_TRUE(refuses("checkpoint_seconds", {.checkpoint_seconds = -1}));
  EXPECT_TRUE(refuses("the shift is 9941", {.shift = 9941}));
  EXPECT_TRUE(refuses("iterations is -1", {.iterations = -1}));
  write_file(folder, "a file");
  EXPECT_TRUE(refuses("cannot be used as a folder", stored()));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "needs a folder",
                         [&] { std::ignore = prp(9941, {.proof_power = 3}, options); }));
}

TEST_F(MersenneArguments, CertificationStarts) {
  const auto refuses = [&](std::string_view cause, std::int64_t squarings = 5) {
    return fails_with(ErrorKind::invalid_argument, cause,
                      [&] { std::ignore = certify(127, folder / "M127.cert", squarings, options); });
  };
  EXPECT_TRUE(refuses("M127.cert: cannot read"));
  EXPECT_TRUE(refuses("0 squarings", 0));
  for (const auto& [bytes, cause] : {std::pair(std::string(15, 'a'), "too short"),
                                     {std::string(17, 'a'), "too long"},
                                     {little_endian(mersenne_number(127), 127), "the residue is 0"}}) {
    write_file(folder / "M127.cert", bytes);
    EXPECT_TRUE(refuses(cause));
  }
}

TEST_F(MersennePlanning, OnlyLongRunsAreMeasured) {
  const Problem problem{10'000'019, Safety::statistical};
  EXPECT_EQ(effort_for(problem, cpu_device(), "auto", 1000), Effort::estimate);
  EXPECT_EQ(effort_for(problem, cpu_device(), "auto", problem.exponent), Effort::measure);
  EXPECT_EQ(effort_for({9941}, cpu_device(), "auto", 9941), Effort::estimate);
}

TEST_F(MersennePlanning, WisdomKeepsSafetiesAndLengthsApart) {
  const auto basis = [](const Problem& problem) {
    return rank(problem, cpu_device(), "gmp", Effort::estimate).front().basis;
  };
  options.method = "gmp";
  options.effort = Effort::measure;
  EXPECT_TRUE(prp(521, {}, options).is_prime);
  EXPECT_EQ(basis({521, Safety::statistical}), Basis::wisdom);
  EXPECT_NE(basis({521, Safety::guaranteed}), Basis::wisdom);
  EXPECT_NE(basis({521, Safety::statistical, 9, 9}), Basis::wisdom);
}

}  // namespace
}  // namespace faltung::mersenne
