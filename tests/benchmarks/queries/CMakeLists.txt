# The baseline is a shared library, as Charm++'s queries and ours are both calls into one.
add_library(four-arrays SHARED four_arrays.cpp)
topomgr_target_defaults(four-arrays)
target_link_libraries(four-arrays PUBLIC topomgr::topomgr)

add_executable(query-benchmarks query_benchmarks.cpp team_benchmark.cpp)
topomgr_target_defaults(query-benchmarks)
target_link_libraries(query-benchmarks PRIVATE four-arrays benchmark::benchmark_main Threads::Threads)
add_test(NAME benchmarks.queries COMMAND query-benchmarks --benchmark_min_time=0)
set_tests_properties(benchmarks.queries PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")

add_executable(start-up-benchmark start_up_benchmark.cpp)
topomgr_target_defaults(start-up-benchmark)
topomgr_optimise_lightly(start-up-benchmark)
target_link_libraries(start-up-benchmark PRIVATE topomgr::query Threads::Threads)
add_test(NAME benchmarks.start_up COMMAND start-up-benchmark 40 tree)
