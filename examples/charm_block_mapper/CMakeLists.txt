add_executable(example-charm-block-mapper charm_block_mapper.cpp)
set_target_properties(example-charm-block-mapper PROPERTIES CXX_STANDARD 11)
target_link_libraries(example-charm-block-mapper PRIVATE topomgr::charm)

# 16 x 16 x 16 chares on 4 x 4 x 4 routers: along each axis, 4 planes of 256 edges cross one link.
add_test(NAME example.charm_block_mapper COMMAND example-charm-block-mapper)
set_tests_properties(example.charm_block_mapper PROPERTIES
    ENVIRONMENT "TOPOMGR_MACHINE=torus:4x4x4;TOPOMGR_PPN=4" PASS_REGULAR_EXPRESSION "in blocks: 3072 hops")
