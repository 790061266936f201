understudy_test(results SOURCES accept_test.cpp baseline_test.cpp causes_test.cpp
                                expectations_test.cpp results_test.cpp
                LINK understudy_results lib::pugixml)
understudy_test(comparison SOURCES comparison_test.cpp sequences_test.cpp LINK understudy_comparison)

add_subdirectory(report)
