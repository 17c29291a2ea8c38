// answers [NX NY NZ NT]: reads lines of "call<tab>arguments" and prints each result, as Charm++'s recorded
// answers spell them. Only the Cmi calls need the second header.
#include "spanningTree.h"

#include "PhysicalNodes.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>

namespace {
using Ints = std::vector<int>;

Ints parse(const std::string& text) {
    Ints numbers;
    std::istringstream fields(text);
    for (std::string field; std::getline(fields, field, ',');) {
        numbers.push_back(std::atoi(field.c_str()));
    }
    return numbers;
}

Ints edges(int parent, int count, const int* children) {
    Ints result(children, children + count);
    result.insert(result.begin(), parent);
    return result;
}

/// Grows a tree step by step, as a multicast does.
void set_parents(int* first, int* last, bool of_processes, int branches, int* parents) {
    ST_RecursivePartition<int*> step(of_processes);
    for (int subtree = step.buildSpanningTree(first, last, branches); subtree-- > 0;) {
        parents[*step.begin(subtree)] = *first;
        set_parents(step.begin(subtree), step.end(subtree), of_processes, branches, parents);
    }
}

/// `a` has the arguments before the semicolon, and `b` those after it.
Ints answer(const TopoManager& tm, const std::string& call, Ints a, Ints b) {
    Ints out(4096);
    int* const o = out.data();
    int count = 0, parent = 0, *list = nullptr;
    const int n = static_cast<int>(b.size());
    const auto first = [&](int length) { return Ints(o, o + length); };
#define NUMBER(name, ...)                                                                                    \
    if (call == #name) {                                                                                     \
        return {__VA_ARGS__};                                                                                \
    }
#define LIST(name, length, ...)                                                                              \
    if (call == #name) {                                                                                     \
        __VA_ARGS__;                                                                                         \
        return first(length);                                                                                \
    }
    NUMBER(getDimNX, tm.getDimNX());
    NUMBER(getDimNY, tm.getDimNY());
    NUMBER(getDimNZ, tm.getDimNZ());
    NUMBER(getDimNT, tm.getDimNT());
    NUMBER(getDimX, tm.getDimX());
    NUMBER(getDimY, tm.getDimY());
    NUMBER(getDimZ, tm.getDimZ());
    NUMBER(getNumDims, tm.getNumDims());
    NUMBER(getDimSize, tm.getDimSize(a[0]));
    NUMBER(getProcsPerNode, tm.getProcsPerNode());
    NUMBER(hasMultipleProcsPerNode, tm.hasMultipleProcsPerNode());
    NUMBER(haveTopologyInfo, tm.haveTopologyInfo());
    NUMBER(absX, tm.absX(a[0]));
    NUMBER(absY, tm.absY(a[0]));
    NUMBER(absZ, tm.absZ(a[0]));
    NUMBER(coordinatesToRank, tm.coordinatesToRank(a[0], a[1], a[2], a[3]));
    NUMBER(coordinatesToRank3, tm.coordinatesToRank(a[0], a[1], a[2]));
    NUMBER(coordinatesToRank6, tm.coordinatesToRank(a[0], a[1], a[2], a[3], a[4], a[5]));
    NUMBER(getHopsBetweenRanks, tm.getHopsBetweenRanks(a[0], a[1]));
    NUMBER(getHopsFromCoords, tm.getHopsBetweenRanks(a.data(), b[0]));
    NUMBER(pickClosestRank, tm.pickClosestRank(a[0], b.data(), n));
    NUMBER(areNeighbors, tm.areNeighbors(a[0], a[1], a[2], a[3]));
    NUMBER(sharedDimNT, TopoManager::getTopoManager()->getDimNT());
    LIST(rankToCoordinates, 4, tm.rankToCoordinates(a[0], o[0], o[1], o[2], o[3]));
    LIST(rankToCoordinates3, 3, tm.rankToCoordinates(a[0], o[0], o[1], o[2]));
    LIST(rankToCoordinates6, 6, tm.rankToCoordinates(a[0], o[0], o[1], o[2], o[3], o[4], o[5]));
    LIST(sortRanksByHops, n,
         a.size() == 1 ? tm.sortRanksByHops(a[0], b.data(), o, n)
                       : tm.sortRanksByHops(a.data(), b.data(), o, n));
    LIST(printAllocation, 0, tm.printAllocation(stdout));
    LIST(TopoManager_init, 0, TopoManager_init(a[0]));
    LIST(TopoManager_setNumThreads, 0, TopoManager_setNumThreads(a[0]));
    LIST(TopoManager_free, 0, TopoManager_free());
    LIST(TopoManager_getDimCount, 1, TopoManager_getDimCount(o));
    LIST(TopoManager_getDims, 4, TopoManager_getDims(o));
    LIST(TopoManager_getCoordinates, 3, TopoManager_getCoordinates(a[0], o));
    LIST(TopoManager_getPeCoordinates, 4, TopoManager_getPeCoordinates(a[0], o));
    LIST(fiveOfGetDims, 5, TopoManager_getDims(o));
    LIST(fiveOfGetPeCoordinates, 5, TopoManager_getPeCoordinates(a[0], o));
    LIST(TopoManager_getPeRank, 1, TopoManager_getPeRank(o, a.data()));
    LIST(TopoManager_getHopsBetweenPeRanks, 1, TopoManager_getHopsBetweenPeRanks(a[0], a[1], o));
    LIST(TopoManager_getRanks, count, TopoManager_getRanks(&count, o, a.data()));
    LIST(createPartitions, b[0], TopoManager_createPartitions(a[0], a[1], o));
    LIST(partitionPEs, a[0] + n, partitionPEs(b.data(), n, a[0], o), std::copy(b.begin(), b.end(), o + a[0]));
    NUMBER(CmiNumPhysicalNodes, CmiNumPhysicalNodes());
    NUMBER(CmiPhysicalNodeID, CmiPhysicalNodeID(a[0]));
    NUMBER(CmiPhysicalRank, CmiPhysicalRank(a[0]));
    NUMBER(CmiPeOnSamePhysicalNode, CmiPeOnSamePhysicalNode(a[0], a[1]));
    NUMBER(CmiNumPesOnPhysicalNode, CmiNumPesOnPhysicalNode(a[0]));
    NUMBER(CmiGetFirstPeOnPhysicalNode, CmiGetFirstPeOnPhysicalNode(a[0]));
    LIST(CmiGetPesOnPhysicalNode, count, CmiGetPesOnPhysicalNode(a[0], &list, &count),
         std::copy(list, list + count, o));
    if (call == "nodeTree" || call == "peTree") {
        (call == "peTree" ? getPETopoTreeEdges : getNodeTopoTreeEdges)(a[0], a[1], n > 0 ? b.data() : nullptr,
                                                                       n, a[2], &parent, &count, &list);
        out = edges(parent, count, list);
        std::free(list);
        return out;
    }
    if (call == "ownTree") {
        const CmiSpanningTreeInfo& tree = *ST_RecursivePartition_getTreeInfo(a[0]);
        return edges(tree.parent, tree.child_count, tree.children);
    }
    if (call == "stepParents") {
        set_parents(b.data(), b.data() + n, a[0] != 0, a[1], o);
        return first(n);
    }
    throw std::logic_error("no call " + call);
}
} // namespace

int main(int argc, char** argv) {
    const auto number = [&](int index) { return std::atoi(argv[index]); };
    const TopoManager original =
        argc > 1 ? TopoManager(number(1), number(2), number(3), number(4)) : TopoManager();
    for (std::string call, before, after, arguments;
         std::getline(std::cin, call, '\t') && std::getline(std::cin, arguments);) {
        const std::size_t semicolon = arguments.find(';');
        before = arguments.substr(0, semicolon);
        after = semicolon == std::string::npos ? "" : arguments.substr(semicolon + 1);
        try {
            std::string text;
            for (const int value : answer(TopoManager(original), call, parse(before), parse(after))) {
                text += (text.empty() ? "" : ",") + std::to_string(value);
            }
            std::cout << (text.empty() ? "empty" : text) << '\n';
        } catch (const std::runtime_error& error) {
            std::cout << error.what() << '\n';
        }
    }
}
