#include "mocks/ur/sycl/fresh_processes.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <pugixml.hpp>
#include <sstream>
#include <understudy/input_error.hpp>

#include "harness/formats/exit_status.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::mocks::sycl {
namespace {

namespace fs = std::filesystem;

/// Empty for none. The rules are those of GoogleTest's --gtest_output.
fs::path report_file(const FreshRun& run) {
  if (run.output.empty()) return {};
  if (run.output == "xml") return "test_detail.xml";
  if (!run.output.starts_with("xml:")) {
    throw InputError("--gtest_output=" + run.output +
                     ": only xml can be merged from several processes");
  }
  const fs::path given = run.output.substr(std::strlen("xml:"));
  return given.has_filename() ? given : given / (fs::path(run.command[0]).filename() += ".xml");
}

/// Returns how the process ended, or "" where it succeeded.
std::string run_to_end(std::vector<std::string> command) {
  const std::vector<char*> words = text::c_strings(command);
  pid_t child = 0;
  const fs::path program = fs::read_symlink("/proc/self/exe");
  if (const int error =
          posix_spawn(&child, program.c_str(), nullptr, nullptr, words.data(), environ)) {
    throw InputError("cannot start " + program.string() + ": " + std::strerror(error));
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0 ? "" : to_text(ExitStatus::of_wait_status(status));
}

/// Adds the test's <testcase> to the suite. A crash, or a finding after the test, is its failure.
void run_test(const FreshRun& run, const TestName& name, pugi::xml_node suite) {
  const Descriptor file(memfd_create("result", 0));
  const std::string path = "/proc/self/fd/" + std::to_string(file.number());
  std::vector<std::string> command = run.command;
  // The test is already one of this shard's. From 1.18 on, GoogleTest takes shards as options too.
  std::erase_if(command, [](const std::string& word) {
    return word.starts_with("--gtest_total_shards") || word.starts_with("--gtest_shard_index");
  });
  command.insert(command.end(), {"--gtest_filter=" + name.suite + "." + name.test,
                                 "--gtest_repeat=1", "--gtest_output=xml:" + path});
  std::string trouble = run_to_end(command);
  pugi::xml_document written;
  written.load_file(path.c_str());

  pugi::xml_node result = suite.append_copy(written.select_node("//testcase").node());
  if (!result) {
    result = suite.append_child("testcase");
    result.append_attribute("name") = name.test.c_str();
    result.append_attribute("classname") = name.suite.c_str();
    if (trouble.empty()) trouble = "exited before the test ended";
  }
  if (trouble.empty() || result.child("failure")) return;
  trouble = "its process " + trouble;
  result.append_child("failure").append_attribute("message") = trouble.c_str();
  std::cout << "[  FAILED  ] " << name.suite << '.' << name.test << ": " << trouble << '\n'
            << std::flush;
}

std::size_t count(pugi::xml_node node, const char* query) {
  return node.select_nodes(query).size();
}

void add_totals(pugi::xml_node node) {
  node.append_attribute("tests") = count(node, ".//testcase");
  node.append_attribute("failures") = count(node, ".//testcase[failure]");
  node.append_attribute("skipped") = count(node, ".//testcase[skipped]");
}

void print_summary(pugi::xml_node all) {
  std::cout << "[==========] " << count(all, ".//testcase")
            << " tests ran, each in its own process.\n"
            << "[  PASSED  ] " << count(all, ".//testcase[not(failure or skipped)]") << " tests.\n";
  for (const auto& found : all.select_nodes(".//testcase[failure or skipped]")) {
    const pugi::xml_node test = found.node();
    std::cout << (test.child("failure") ? "[  FAILED  ] " : "[  SKIPPED ] ")
              << test.attribute("classname").value() << '.' << test.attribute("name").value()
              << '\n';
  }
}

void save(const pugi::xml_document& report, const fs::path& file) {
  std::ostringstream text;
  report.save(text);
  std::error_code reported_by_the_write;
  fs::create_directories(file.parent_path(), reported_by_the_write);
  files::write_atomically(file, text.str());
}

}  // namespace

int run_in_fresh_processes(const FreshRun& run) try {
  const fs::path file = report_file(run);
  setenv(child_variable, "1", 1);
  // The tests are already those of this shard.
  unsetenv("GTEST_TOTAL_SHARDS");
  unsetenv("GTEST_SHARD_INDEX");

  pugi::xml_document report;
  pugi::xml_node all = report.append_child("testsuites");
  for (const TestName& name : run.tests) {
    pugi::xml_node suite = all.find_child_by_attribute("name", name.suite.c_str());
    if (!suite) {
      suite = all.append_child("testsuite");
      suite.append_attribute("name") = name.suite.c_str();
    }
    run_test(run, name, suite);
    if (run.stops_at_failure && suite.last_child().child("failure")) break;
  }
  for (const pugi::xml_node suite : all.children()) add_totals(suite);
  add_totals(all);
  print_summary(all);
  if (!file.empty()) save(report, file);
  return all.attribute("failures").as_int() == 0 ? 0 : 1;
} catch (const InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

}  // namespace understudy::mocks::sycl
