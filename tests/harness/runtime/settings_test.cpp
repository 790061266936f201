// What a process does with its settings. They are read once, so each test starts a fresh process.

#include "harness/formats/settings.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "harness/formats/trace_file.hpp"
#include "harness/runner/journal.hpp"
#include "harness/support/files.hpp"
#include "tests/harness/test_folder.hpp"

namespace understudy {
namespace {

class ToyProcess : public testing::Test {
 protected:
  ToyProcess() { settings.journal_file = journal_file(folder.path()); }

  /// Its exit status, or 128 and its signal.
  int run(const char* scenario) {
    const pid_t child = fork();
    if (child == 0) {
      for (const auto& [name, value] : settings.to_environment())
        setenv(name.c_str(), value.c_str(), 1);
      const std::filesystem::path tests =
          std::filesystem::read_symlink("/proc/self/exe").parent_path();
      execl((tests / "toy_program").c_str(), "toy_program", scenario, nullptr);
      _exit(127);
    }
    int status = 0;
    waitpid(child, &status, 0);
    journal = reader.take();
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  TestFolder folder;
  Settings settings;
  JournalReader reader{journal_file(folder.path())};
  Journal journal;
};

using Texts = std::vector<std::string>;

TEST_F(ToyProcess, FaultsShareOneCountPerCall) {
  settings.faults = {"toyAdd=toyErrorFull", "toyAdd:3+=6", "toyAdd:9=6"};
  ASSERT_EQ(run("add"), 0);
  EXPECT_EQ(journal.values("status"),
            (Texts{"toyErrorFull", "toySuccess", "toyErrorBusy", "toyErrorBusy"}));
  EXPECT_EQ(journal.values(journal::keys::fault_reached),
            (Texts{"toyAdd:1=toyErrorFull", "toyAdd:3+=6"}));
}

TEST_F(ToyProcess, AFaultThatIsNoErrorCannotRun) {
  for (const char* fault : {"toyAdd=toySuccess", "toyAdd=hipErrorOutOfMemory", "toyAdd:0"}) {
    settings.faults = {fault};
    EXPECT_EQ(run("add"), 2) << fault;
  }
}

TEST_F(ToyProcess, TheJournalHasExactCountsOfEachProcess) {
  ASSERT_EQ(run("leak-and-fork"), 0);
  const std::vector<Journal::Process>& processes = journal.processes;
  ASSERT_EQ(processes.size(), 2);
  EXPECT_EQ(processes[0].name, "toy_program");
  ASSERT_EQ(processes[0].findings.size(), 2);
  EXPECT_EQ(processes[0].findings[0].count, 1000);
  EXPECT_EQ(processes[0].findings[1].count, 100) << "raised in an exit handler";
  ASSERT_EQ(processes[1].findings.size(), 1);
  EXPECT_EQ(processes[1].findings[0].rule, "host-race");
  EXPECT_EQ(processes[1].findings[0].cpu_access, CpuAccess::early_read);
}

TEST_F(ToyProcess, AFindingSurvivesAKillAndClosedDescriptors) {
  ASSERT_EQ(run("take-one-and-die"), 128 + SIGKILL);
  const std::vector<journal::Raised>& found = journal.processes.at(0).findings;
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].rule, "deadlock");
}

TEST_F(ToyProcess, SuppressedFindingsAreLeftOut) {
  settings.suppression_files = {
      folder.write("known.toml", "format = 1\n[suppress]\nrule = 'leak-*'\n")};
  ASSERT_EQ(run("leak-and-fork"), 0);
  const std::vector<Journal::Process>& processes = journal.processes;
  std::vector<std::string> rules;
  for (const Journal::Process& process : processes) {
    for (const Finding& finding : process.findings) rules.push_back(finding.rule);
  }
  EXPECT_EQ(rules, std::vector<std::string>{"host-race"});
}

TEST_F(ToyProcess, EachNoteIsReadOnceThoughALongJournalIsEmptied) {
  for (const std::size_t filler_bytes : {0, 5 << 20, 0, 0}) {
    files::append(settings.journal_file, std::string(filler_bytes, ' '));
    ASSERT_EQ(run("add"), 0);
    EXPECT_EQ(journal.values("status").size(), 4);
    EXPECT_LT(file_size(settings.journal_file), 1 << 20);
  }
}

TEST_F(ToyProcess, ANoteThatWasCutShortCostsNoOther) {
  files::append(settings.journal_file, UNDERSTUDY_NOTE_START "\1\1\1\1find");
  ASSERT_EQ(run("take-one-and-die"), 128 + SIGKILL);
  EXPECT_EQ(journal.findings().size(), 1);
}

TEST_F(ToyProcess, AJournalThatCannotBeWrittenCannotRun) {
  settings.journal_file = folder.path();
  EXPECT_EQ(run("leak-and-fork"), 2);
}

TEST_F(ToyProcess, TheTraceHasALinePerCall) {
  trace::create(settings.trace_file = folder.path() / "trace.txt");
  ASSERT_EQ(run("trace"), 0);
  trace::finish(settings.trace_file);
  EXPECT_EQ(files::read_text(settings.trace_file),
            "toyBoxCreate(\"a\"\\\\xff\", 0, null, &box#1) = toySuccess  [device 0]\n"
            "  belt#1 runs toyTick()\n");
}

TEST_F(ToyProcess, TheTimelineIsJsonWithATrackPerThreadAndStream) {
  trace::create(settings.trace_file = folder.path() / "trace.json");
  ASSERT_EQ(run("trace"), 0);
  trace::finish(settings.trace_file);
  Texts slices;
  Texts tracks;
  for (const auto& event : nlohmann::json::parse(files::read_text(settings.trace_file))) {
    if (event.at("ph") == "X") slices.push_back(event.at("name"));
    if (event.at("name") == "thread_name") tracks.push_back(event.at("args").at("name"));
  }
  EXPECT_EQ(slices, (Texts{"toyBoxCreate", "toyTick"}));
  EXPECT_EQ(tracks, (Texts{"thread 1", "belt#1"}));
}

}  // namespace
}  // namespace understudy
