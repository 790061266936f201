target_sources(understudy_core PRIVATE call_site.cpp cannot_run.cpp crash_handler.cpp death_tests.cpp
               findings.cpp injection.cpp journal.cpp process_end.cpp settings.cpp simulator.cpp trace.cpp)

add_subdirectory(registry)
add_subdirectory(test_support)
