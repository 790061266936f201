#pragma once

// How the command line instructs the loader module.

/// The folder that holds the simulators.
#define UNDERSTUDY_SIMULATORS_VARIABLE "UNDERSTUDY_SIMULATORS"

/// A file that gets one line for each HIP runtime that is loaded from anywhere else.
#define UNDERSTUDY_REAL_RUNTIMES_VARIABLE "UNDERSTUDY_REAL_RUNTIMES"
