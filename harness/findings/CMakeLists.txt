target_sources(understudy_core PRIVATE
  call_site.cpp death_tests.cpp debug_info.cpp finding_text.cpp findings.cpp rule.cpp stack.cpp suppressions.cpp)
