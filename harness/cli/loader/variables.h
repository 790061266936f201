#pragma once

// How the command line instructs the loader module.

/// The folder that holds the simulators.
#define UNDERSTUDY_SIMULATORS_VARIABLE "UNDERSTUDY_SIMULATORS"

/// A file that gets one line for each HIP runtime that is loaded from anywhere else.
#define UNDERSTUDY_REAL_RUNTIMES_VARIABLE "UNDERSTUDY_REAL_RUNTIMES"

/// A library that is loaded in place of any other of its name, and a file that is made when it is.
#define UNDERSTUDY_SUBSTITUTE_VARIABLE "UNDERSTUDY_SUBSTITUTE"
#define UNDERSTUDY_SUBSTITUTED_FILE "substituted"

/// The journal's folder, where the module is to follow GoogleTest's tests.
#define UNDERSTUDY_TEST_EVENTS_VARIABLE "UNDERSTUDY_TEST_EVENTS"
