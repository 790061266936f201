// An LD_AUDIT module (see rtld-audit(7)) that hands out the simulator of the right ABI whenever the
// HIP runtime is asked for. Unlike a library path or a preload, that also holds against an RPATH
// and against dlopen with a full path. In the device tier the forwarders are in the simulators'
// place.

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/cli/loader/gtest_events.h"
#include "harness/cli/loader/variables.h"
#include "harness/formats/journal_file.h"

// Copies, since a program may change its environment before it opens the runtime.
static char simulators[PATH_MAX];
static char substitute[PATH_MAX];
static char journal[PATH_MAX];
static char** arguments;

static const struct link_map* program;
static bool is_starting = true;

static bool starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char* file_name(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash == NULL ? path : slash + 1;
}

// Python wheels rename it, as in libamdhip64-1a2b3c.so.6.
static bool is_hip_runtime(const char* path) {
  const char* name = file_name(path);
  return starts_with(name, "libamdhip64.so") || starts_with(name, "libamdhip64-");
}

static bool is_beneath_forwarder(const char* path) {
  return strstr(path, UNDERSTUDY_REAL_RUNTIME_MARK "libamdhip64.so.") != NULL;
}

static long abi_in_name(const char* path) {
  const char* suffix = strstr(file_name(path), ".so.");
  return suffix == NULL ? 0 : strtol(suffix + strlen(".so."), NULL, 10);
}

static long abi_wanted(const char* path) {
  char target[PATH_MAX];
  long abi = abi_in_name(path);
  if (abi == 0 && strchr(path, '/') != NULL && realpath(path, target) != NULL) {
    abi = abi_in_name(target);
  }
  return abi == 0 ? UNDERSTUDY_DEFAULT_ABI : abi;
}

/// Null where that ABI was not built.
static char* simulator_for(const char* path) {
  static char simulator[PATH_MAX + 64];
  snprintf(simulator, sizeof simulator, "%s/libamdhip64.so.%ld", simulators, abi_wanted(path));
  return access(simulator, R_OK) == 0 ? simulator : NULL;
}

static bool is_simulator(const char* path) {
  const char* simulator = simulator_for(path);
  struct stat ours;
  struct stat theirs;
  return simulator != NULL && stat(simulator, &ours) == 0 && stat(path, &theirs) == 0 &&
         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/// The simulator to preload, where the program's RPATH would win over the library path.
static const char* simulator_behind_rpath(void) {
  const char* strings = NULL;
  bool has_rpath = false;
  for (const ElfW(Dyn)* entry = program->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = (const char*)entry->d_un.d_ptr;
    if (entry->d_tag == DT_RPATH) has_rpath = true;
  }
  if (!has_rpath || strings == NULL) return NULL;
  for (const ElfW(Dyn)* entry = program->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && is_hip_runtime(strings + entry->d_un.d_val)) {
      return simulator_for(strings + entry->d_un.d_val);
    }
  }
  return NULL;
}

// Under any audit module, the thread-local storage of these runtimes does not fit.
static bool cannot_be_audited(const char* path) {
  const char* name = file_name(path);
  return starts_with(name, "libtsan.so") || starts_with(name, "liblsan.so") ||
         starts_with(name, "libclang_rt.tsan");
}

// Its tools cannot run a program that has two C libraries, as an audited one does.
static bool is_valgrind(void) {
  const char* name = file_name((const char*)getauxval(AT_EXECFN));
  return strcmp(name, "valgrind") == 0 || strcmp(name, "valgrind.bin") == 0;
}

// None of the program has run yet, so it can start again.
static void restart(void) {
  char self[PATH_MAX] = "";
  if (getauxval(AT_BASE) == 0) return;  // as `ld.so PROGRAM`, we do not see the loader's arguments
  if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) execv(self, arguments);
}

// It then has only the library path.
static void restart_without_audit(void) {
  const char* simulator = simulator_behind_rpath();
  const char* earlier = getenv("LD_PRELOAD");
  char* preload = NULL;
  // By its bare name, the RPATH would be searched first.
  if (simulator != NULL && asprintf(&preload, "%s:%s", earlier ? earlier : "", simulator) > 0) {
    setenv("LD_PRELOAD", preload, true);
  }
  unsetenv("LD_AUDIT");
  restart();
}

// Its usual scheduler never lets our threads run beside one that spins on a flag.
static void restart_valgrind(void) {
  const char* earlier = getenv("VALGRIND_OPTS");
  char* options = NULL;
  if (asprintf(&options, "--fair-sched=try %s", earlier ? earlier : "") > 0)
    setenv("VALGRIND_OPTS", options, true);
  restart_without_audit();
}

/// The thread-local storage that this library needs at a fixed place, as allocators do.
static size_t static_tls_bytes(const struct link_map* library) {
  bool is_static = false;
  for (const ElfW(Dyn)* entry = library->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FLAGS) is_static = (entry->d_un.d_val & DF_STATIC_TLS) != 0;
  }
  const ElfW(Ehdr)* header = (const ElfW(Ehdr)*)library->l_addr;
  if (!is_static || header == NULL) return 0;
  const ElfW(Phdr)* segments = (const ElfW(Phdr)*)(library->l_addr + header->e_phoff);
  for (int index = 0; index < header->e_phnum; ++index) {
    if (segments[index].p_type == PT_TLS) return segments[index].p_memsz + segments[index].p_align;
  }
  return 0;
}

// Under an audit module, glibc lays out that storage before it has seen the libraries, which then
// share a small reserve (its bug 31991). From 2.32 on, a tunable makes the reserve larger.
static void make_room_for_tls(const struct link_map* library) {
  enum { usual_room = 1024 };
  static const char tunable[] = "glibc.rtld.optional_static_tls=";
  static size_t needed = 0;
  needed += static_tls_bytes(library);
  const char* earlier = getenv("GLIBC_TUNABLES");
  size_t room = 0;
  for (const char* at = earlier; at != NULL && (at = strstr(at, tunable)) != NULL; ++at) {
    room = strtoul(at + strlen(tunable), NULL, 0);
  }
  if (needed <= room + usual_room) return;
  char* tunables = NULL;
  if (strverscmp(gnu_get_libc_version(), "2.32") < 0) {
    restart_without_audit();
  } else if (asprintf(&tunables, "%s%s%s%zu", earlier ? earlier : "", earlier ? ":" : "", tunable,
                      needed + usual_room) > 0) {
    setenv("GLIBC_TUNABLES", tunables, true);
    restart();
  }
}

static void copy_variable(char* into, const char* name) {
  const char* value = getenv(name);
  snprintf(into, PATH_MAX, "%s", value == NULL ? "" : value);
}

__attribute__((constructor)) static void start(int count, char** values) {
  (void)count;
  arguments = values;
  copy_variable(simulators, UNDERSTUDY_SIMULATORS_VARIABLE);
  copy_variable(substitute, UNDERSTUDY_SUBSTITUTE_VARIABLE);
  copy_variable(journal, UNDERSTUDY_JOURNAL_VARIABLE);
  if (getenv(UNDERSTUDY_TEST_EVENTS_VARIABLE) != NULL) write_gtest_events_into(journal);
}

/// Whatever version follows ".so" in either name.
static bool is_substituted(const char* path) {
  const char* name = file_name(substitute);
  const char* end = strstr(name, ".so");
  if (end == NULL || strncmp(file_name(path), name, end - name + strlen(".so")) != 0) return false;
  understudy_append_note(journal, UNDERSTUDY_SUBSTITUTED_NOTE, "", "", 0);
  return true;
}

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  if (flag != LA_SER_ORIG) return (char*)name;
  if (is_starting && program != NULL && is_valgrind()) restart_valgrind();
  if (is_starting && program != NULL && cannot_be_audited(name)) restart_without_audit();
  if (is_substituted(name)) return substitute;
  char* simulator =
      is_hip_runtime(name) && !is_beneath_forwarder(name) ? simulator_for(name) : NULL;
  return simulator == NULL ? (char*)name : simulator;
}

enum { of_gtest = 1, of_ours };

enum { most_gtests = 8 };
static const struct link_map* gtests[most_gtests];
static int gtest_count;

unsigned la_objopen(struct link_map* map, Lmid_t name_space, uintptr_t* cookie) {
  if (program == NULL && name_space == LM_ID_BASE) program = map;
  if (is_starting && map != program) make_room_for_tls(map);
  if (is_hip_runtime(map->l_name) && !is_simulator(map->l_name) &&
      !is_beneath_forwarder(map->l_name)) {
    understudy_append_note(journal, UNDERSTUDY_REAL_RUNTIME_NOTE, map->l_name, "", 0);
  }
  const bool may_have_gtest = map == program || strstr(file_name(map->l_name), "gtest") != NULL;
  *cookie = 0;
  if (may_have_gtest &&
      has_gtest(map, map == program ? understudy_program_file() : map->l_name, is_starting)) {
    *cookie = of_gtest;
    if (is_starting && gtest_count < most_gtests) gtests[gtest_count++] = map;
  } else if (starts_with(file_name(map->l_name), "libunderstudy.so")) {
    *cookie = of_ours;
  }
  return LA_FLG_BINDTO | (*cookie != 0 ? LA_FLG_BINDFROM : 0);
}

uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned index, uintptr_t* caller, uintptr_t* owner,
                       unsigned* flags, const char* name) {
  (void)index;
  if (*owner == of_ours && strcmp(name, UNDERSTUDY_TEST_POSITION_SYMBOL) == 0)
    return test_position_address();
  if (*owner == of_ours && strcmp(name, UNDERSTUDY_TEST_EVENTS_SYMBOL) == 0)
    return (uintptr_t)take_gtest_events;
  const bool is_a_call = *caller == of_gtest && (*flags & LA_SYMB_DLSYM) == 0;
  return is_a_call ? gtest_binding(name, symbol->st_value) : symbol->st_value;
}

void la_activity(uintptr_t* cookie, unsigned flag) {
  (void)cookie;
  if (flag != LA_ACT_CONSISTENT) return;
  is_starting = false;
  while (gtest_count > 0) rebind_gtest(gtests[--gtest_count]);
}
