#pragma once

// How the command line instructs the loader module.

/// The folder that holds the simulators, or the forwarders.
#define UNDERSTUDY_SIMULATORS_VARIABLE "UNDERSTUDY_SIMULATORS"

/// The files that the forwarders stand over, with colons between them.
#define UNDERSTUDY_REAL_RUNTIMES_VARIABLE "UNDERSTUDY_REAL_RUNTIMES"

/// It stands before each of those files' names, and tells the module to let that one through.
#define UNDERSTUDY_REAL_RUNTIME_MARK "/././"

/// A library that is loaded in place of any other of its name.
#define UNDERSTUDY_SUBSTITUTE_VARIABLE "UNDERSTUDY_SUBSTITUTE"

/// Set where the module is to follow GoogleTest's tests.
#define UNDERSTUDY_TEST_EVENTS_VARIABLE "UNDERSTUDY_TEST_EVENTS"
