#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <tuple>

#include "harness/runner/isolation/supervisor.hpp"
#include "harness/runner/suite/call_history.hpp"
#include "harness/runner/suite/child.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/files.hpp"

namespace understudy::runner {
namespace {

Listing list_cases(const cases::Suite& suite) {
  Listing listing{.suite = std::string(suite.name),
                  .is_simulated = controls::is_any_simulator_loaded(),
                  .has_subject = suite.load_subject != nullptr};
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  for (int group_index = 0; group_index < all.total_test_suite_count(); ++group_index) {
    const testing::TestSuite& group = *all.GetTestSuite(group_index);
    for (int index = 0; index < group.total_test_count(); ++index) {
      listing.cases.push_back(case_name(suite, *group.GetTestInfo(index)));
    }
  }
  return listing;
}

void serve_cases(const cases::Suite& suite, const std::filesystem::path& scratch) {
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  process_settings();  // which installs the crash handler, where no seam has
  call_history::share();
  // Read here, the machine file is read for every child.
  if (const controls::Simulator* simulator = controls::simulator())
    std::ignore = simulator->machine();
  // What is printed before a crash is often the best clue to it.
  std::fflush(nullptr);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  MessageSocket owner(checked(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "keep the connection"));
  files::redirect({STDIN_FILENO}, "/dev/null");
  const auto add_to_reply = [&](const Request& request, Reply& reply) {
    if (request.kind == Request::Kind::list) reply.listing = list_cases(suite);
    call_history::move_into(reply);
  };
  isolation::serve(owner,
                   {.restarted_at = call_history::case_began_at,
                    .dumps_stack = true,
                    .add_to_reply = add_to_reply},
                   [&](const Request& request) {
                     carry_out(request, suite);
                     return EXIT_SUCCESS;
                   });

  // The command line may have been killed before it could.
  std::error_code ignored;
  std::filesystem::remove_all(scratch, ignored);
}

}  // namespace
}  // namespace understudy::runner

namespace understudy::cases {

int run_suite(int argc, char** argv, const Suite& suite) {
  testing::InitGoogleTest(&argc, argv);
  try {
    if (argc < 2 || argv[1] != runner::serve_option) {
      // As a plain GoogleTest program in one process, for a debugger.
      if (suite.load_subject) suite.load_subject(argc < 2 ? "" : argv[1]);
      return RUN_ALL_TESTS();
    }
    if (argc != 4 || argv[2] != runner::protocol_version) {
      throw InputError("it was built with another version of Understudy; build it again");
    }
    runner::serve_cases(suite, argv[3]);
    return EXIT_SUCCESS;
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    return could_not_run;
  }
}

}  // namespace understudy::cases
