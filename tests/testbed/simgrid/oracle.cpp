// Asks SimGrid, and shares no code with topomgr.
//   simgrid-oracle routes PLATFORM.xml   prints the links for each "SOURCE DESTINATION" line of standard
//   input simgrid-oracle flows PLATFORM.xml    starts a flow for each "SOURCE DESTINATION BYTES" line, waits
//   for all at
//                                        each "wait" line, and prints the simulated and the CPU seconds
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include <cstdio>
#include <ctime>
#include <iostream>

namespace {
namespace s4u = simgrid::s4u;

struct Message {
    s4u::Host* from;
    s4u::Host* to;
    std::uint64_t bytes;
};

void print_routes() {
    for (std::string from, to; std::cin >> from >> to;) {
        std::vector<s4u::Link*> links;
        double latency = 0;
        s4u::Host::by_name(from)->route_to(s4u::Host::by_name(to), links, &latency);
        for (const s4u::Link* link : links) {
            std::cout << link->get_name() << ' ';
        }
        std::cout << '\n';
    }
}

void simulate_flows(const s4u::Engine& engine) {
    std::vector<std::vector<Message>> phases(1);
    for (std::string from, to; std::cin >> from;) {
        if (std::uint64_t bytes = 0; from != "wait" && std::cin >> to >> bytes) {
            phases.back().push_back({s4u::Host::by_name(from), s4u::Host::by_name(to), bytes});
        } else {
            phases.emplace_back();
        }
    }
    const std::clock_t start = std::clock();
    s4u::Actor::create("sender", engine.get_all_hosts().front(), [&] {
        for (const std::vector<Message>& phase : phases) {
            std::vector<s4u::CommPtr> flows;
            for (const Message& message : phase) {
                flows.push_back(s4u::Comm::sendto_async(message.from, message.to, message.bytes));
            }
            for (const s4u::CommPtr& flow : flows) {
                flow->wait();
            }
        }
    });
    engine.run();
    std::printf("%.12g %g\n", s4u::Engine::get_clock(),
                static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}
} // namespace

int main(int argc, char** argv) {
    const s4u::Engine engine(&argc, argv);
    if (argc != 3) {
        std::cerr << "usage: simgrid-oracle routes|flows PLATFORM.xml\n";
        return 2;
    }
    s4u::Engine::set_config("network/model:CM02");
    s4u::Engine::set_config("network/crosstraffic:0");
    s4u::Engine::set_config("surf/precision:1e-12");
    engine.load_platform(argv[2]);
    engine.seal_platform();
    std::string(argv[1]) == "routes" ? print_routes() : simulate_flows(engine);
}
