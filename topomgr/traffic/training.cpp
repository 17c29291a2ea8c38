#include "topomgr/traffic/training.hpp"

#include "topomgr/support/checked.hpp"
#include "topomgr/traffic/algorithms.hpp"

#include <initializer_list>

namespace topomgr {
namespace {
/// Activations and weights have 16 bits, and gradients 32.
constexpr int value_bytes = 2;
constexpr int gradient_bytes = 4;
/// A layer's weights, in squares of the hidden size: attention, and one feed-forward block or expert.
constexpr int attention_squares = 4;
constexpr int feed_forward_squares = 8;
/// Two in the forward pass and two in the backward one, for tensor and for expert groups.
constexpr int calls_per_layer = 4;
/// Keys and values go round once forwards, and again backwards with their gradients.
constexpr int context_laps = 3;

std::int64_t product(std::initializer_list<std::int64_t> factors) {
    std::int64_t result = 1;
    for (const std::int64_t factor : factors) {
        result = checked_multiply(result, factor, "the model's size");
    }
    return result;
}

class TrainingStep {
public:
    std::vector<Phase> phases;

    TrainingStep(int ranks, Library library, Spec& spec) : ranks_(ranks), library_(library), spec_(spec) {
        const std::int64_t hidden = spec.count("hidden", 4096);
        const std::int64_t layers = part_of(spec.count("layers", 32), pipeline_);
        const std::int64_t microbatches = spec.count("microbatches", 8);
        const std::int64_t tokens = product({spec.count("sequence", 4096), spec.count("batch", 1)});
        const std::int64_t heads_per_key = spec.count("gqa", 4);
        const std::int64_t experts = spec.count("experts", expert_);
        const std::int64_t top_k = spec.count("topk", 2);
        spec.require_all_read();
        if (ranks % product({tensor_, context_, pipeline_}) != 0 ||
            ranks % product({tensor_, expert_, pipeline_}) != 0) {
            fail("tp x cp x pp and tp x ep x pp must each divide the {} ranks; they are {} and {}", ranks,
                 product({tensor_, context_, pipeline_}), product({tensor_, expert_, pipeline_}));
        }
        const std::int64_t activation = part_of(product({tokens, hidden, value_bytes}), context_);
        const std::int64_t passes = product({microbatches, layers});
        const int stage = ranks / pipeline_;

        call("tensor", Operation::allreduce, {ranks, tensor_, 1}, activation,
             product({calls_per_layer, passes}));
        send("context", {ranks, context_, tensor_}, true,
             part_of(product({2, activation}), product({heads_per_key, tensor_})),
             product({context_laps, passes, context_ - 1}));
        call("expert", Operation::alltoall, {ranks, expert_, tensor_},
             part_of(product({activation, top_k}), product({expert_, tensor_})),
             product({calls_per_layer, passes}));
        send("pipeline", {ranks, pipeline_, stage}, false, activation, microbatches);

        const std::int64_t square = part_of(product({hidden, hidden, layers}), tensor_);
        const int shared_squares = attention_squares + (expert_ > 1 ? 0 : feed_forward_squares);
        synchronise("data", {ranks, stage / tensor_, tensor_}, product({square, shared_squares}));
        if (expert_ > 1) {
            synchronise("expert data", {ranks, stage / tensor_ / expert_, tensor_ * expert_},
                        product({square, feed_forward_squares, part_of(experts, expert_)}));
        }
    }

private:
    void call(const char* name, Operation operation, Groups groups, std::int64_t bytes,
              std::int64_t repeats) {
        if (groups.size > 1) {
            phases.push_back(
                {.work = Collective{operation, groups, bytes, library_}, .repeats = repeats, .name = name});
        }
    }

    /// Round a ring, or else both ways along a chain.
    void send(const char* name, Groups groups, bool is_ring, std::int64_t bytes, std::int64_t repeats) {
        std::vector<Edge> sends;
        for (int index = 1; index < groups.size; ++index) {
            sends.push_back({index - 1, index, bytes});
            if (!is_ring || index == groups.size - 1) {
                sends.push_back({index, is_ring ? 0 : index - 1, bytes});
            }
        }
        if (!sends.empty()) {
            phases.push_back({.work = TaskGraph::from_sends(ranks_, in_all_groups(sends, groups)),
                              .repeats = repeats,
                              .name = name});
        }
    }

    void synchronise(const char* name, Groups groups, std::int64_t weights) {
        call(name, Operation::reduce_scatter, groups, product({weights, gradient_bytes}), 1);
        call(name, Operation::allgather, groups, product({weights, value_bytes}), 1);
    }

    int ranks_;
    Library library_;
    Spec& spec_;
    int tensor_ = static_cast<int>(spec_.count("tp", 1, ranks_));
    int context_ = static_cast<int>(spec_.count("cp", 1, ranks_));
    int expert_ = static_cast<int>(spec_.count("ep", 1, ranks_));
    int pipeline_ = static_cast<int>(spec_.count("pp", 1, ranks_));
};
} // namespace

std::vector<Phase> training_step(int ranks, Library library, Spec& spec) {
    return TrainingStep(ranks, library, spec).phases;
}
} // namespace topomgr
