#include "topomgr/io/recordings/profiles.hpp"

#ifndef TOPOMGR_HAS_OTF2
topomgr::Profile topomgr::read_otf2_trace(const std::filesystem::path& anchor) {
    fail("{}: this topomgr was built without the OTF2 library; install it, and build again", anchor.string());
}
#else
#include "topomgr/traffic/recording.hpp"

#include <otf2/otf2.h>

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

namespace topomgr {
namespace {
/// The library would print each error.
class QuietOtf2 {
public:
    QuietOtf2() = default;
    QuietOtf2(const QuietOtf2&) = delete;
    QuietOtf2& operator=(const QuietOtf2&) = delete;
    ~QuietOtf2() { OTF2_Error_RegisterCallback(before_, nullptr); }

private:
    OTF2_ErrorCallback before_ =
        OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code,
                                       const char*, va_list) { return code; },
                                    nullptr);
};

template <auto release, class Object>
auto owned(Object* object) {
    if (object == nullptr) {
        fail("cannot open it as an OTF2 trace");
    }
    return std::unique_ptr<Object, decltype(release)>(object, release);
}

/// OTF2 leaves the sizes of collectives to the tool. Score-P counts a block for each member, and EZTrace one.
class TraceReader {
public:
    explicit TraceReader(OTF2_Reader* reader) : reader_(reader) {}

    Profile read() {
        check(OTF2_Reader_SetSerialCollectiveCallbacks(reader_));
        read_definitions();
        if (locations_of_ranks_.empty()) {
            fail("this trace is not of an MPI program");
        }
        recording_.emplace(int(locations_of_ranks_.size()), Library::mpi);
        std::map<OTF2_LocationGroupRef, int> rank_of_process;
        for (int rank = 0; rank < std::ssize(locations_of_ranks_); ++rank) {
            rank_of_process[entry_in(processes_, locations_of_ranks_[rank], "location")] = rank;
        }
        for (const auto& [location, process] : processes_) {
            check(OTF2_Reader_SelectLocation(reader_, location));
        }
        check(OTF2_Reader_OpenDefFiles(reader_));
        check(OTF2_Reader_OpenEvtFiles(reader_));
        for (const auto& [location, process] : processes_) {
            if (const auto rank = rank_of_process.find(process); rank != rank_of_process.end()) {
                read_events(location, rank->second);
            }
        }
        const Pattern traffic = recording_->pattern();
        return {mpi_regions_.empty() ? traffic : traffic.of_run(run_), {gaps_.begin(), gaps_.end()}};
    }

private:
    struct Group {
        std::vector<std::uint64_t> ranks;
        /// Events name ranks of the world, and not of the group.
        bool is_global;
    };

    /// What one thread has done so far.
    struct Clock {
        std::optional<OTF2_TimeStamp> first;
        OTF2_TimeStamp last = 0;
        OTF2_TimeStamp entered = 0;
        OTF2_TimeStamp in_mpi = 0;
        int depth = 0;
    };

    void note_time(OTF2_TimeStamp time) {
        clock_.first = clock_.first.value_or(time);
        clock_.last = time;
    }

    /// No exception may pass through the library.
    template <class Step>
    static OTF2_CallbackCode in_callback(void* self, const Step& step) {
        auto& reader = *static_cast<TraceReader*>(self);
        try {
            step(reader);
            return OTF2_CALLBACK_SUCCESS;
        } catch (...) {
            reader.failure_ = std::current_exception();
            return OTF2_CALLBACK_INTERRUPT;
        }
    }

    /// The callbacks that pass a definition's or an event's own fields to a method. It may ignore the last.
    template <auto method>
    static constexpr auto definition = [](void* self, auto... fields) {
        return in_callback(self, [&](TraceReader& reader) { method(reader, fields...); });
    };
    template <auto method>
    static constexpr auto event = [](OTF2_LocationRef, OTF2_TimeStamp time, std::uint64_t, void* self,
                                     OTF2_AttributeList*, auto... fields) {
        return in_callback(self, [&](auto& reader) {
            reader.note_time(time);
            method(reader, fields...);
        });
    };

    void check(OTF2_ErrorCode code) const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        if (code != OTF2_SUCCESS) {
            fail("this OTF2 trace cannot be read: {}", OTF2_Error_GetDescription(code));
        }
    }

    template <class Map>
    static const typename Map::mapped_type& entry_in(const Map& map, typename Map::key_type key,
                                                     const char* what) {
        const auto found = map.find(key);
        if (found == map.end()) {
            fail("the {} {} is used but not defined", what, key);
        }
        return found->second;
    }

    void read_definitions();
    void read_events(OTF2_LocationRef location, int rank);

    /// Null for a rank's communicator with itself, and for one between two groups.
    const Group* group_of(OTF2_CommRef comm) {
        const auto found = group_of_comm_.find(comm);
        if (found == group_of_comm_.end()) {
            gaps_.insert("traffic on the trace's inter-communicators is left out");
        }
        const auto group = found == group_of_comm_.end() ? groups_.end() : groups_.find(found->second);
        return group == groups_.end() ? nullptr : &group->second;
    }

    [[nodiscard]] int world_rank(const Group& group, std::uint64_t index) const {
        const std::uint64_t rank = group.is_global              ? index
                                   : index < group.ranks.size() ? group.ranks[index]
                                                                : UINT64_MAX;
        if (rank >= locations_of_ranks_.size()) {
            fail("rank {} names the rank {} of a communicator that has none", rank_, index);
        }
        return static_cast<int>(rank);
    }

    static Volume one_of(std::uint64_t bytes) {
        if (bytes > INT64_MAX) {
            fail("a message of {} bytes does not fit in 63 bits", bytes);
        }
        return {1, static_cast<std::int64_t>(bytes)};
    }

    void add_transfer(OTF2_CommRef comm, std::uint32_t peer, std::uint64_t sent, std::uint64_t fetched) {
        const Group* group = group_of(comm);
        if (group != nullptr && sent > 0) {
            recording_->add_messages(1, rank_, world_rank(*group, peer), one_of(sent));
        }
        if (group != nullptr && fetched > 0) {
            recording_->add_messages(1, world_rank(*group, peer), rank_, one_of(fetched));
        }
    }

    /// This rank's index in the group, whose members are told to the recording once.
    std::size_t index_in(OTF2_CommRef comm, const Group& group) {
        const auto [entry, is_new] = indices_.try_emplace(comm);
        if (is_new) {
            entry->second = std::ranges::find(group.ranks, std::uint64_t(rank_)) - group.ranks.begin();
            recording_->add_member(group_of_comm_[comm], int(entry->second), rank_);
        }
        return entry->second;
    }

    void add_collective(OTF2_CollectiveOp operation, OTF2_CommRef comm, std::uint32_t root,
                        std::uint64_t sent, std::uint64_t received) {
        const Group* group = group_of(comm);
        if (group == nullptr || group->ranks.size() < 2) {
            return;
        }
        const std::size_t size = group->ranks.size();
        const std::size_t index = index_in(comm, *group);
        const OTF2_GroupRef id = group_of_comm_[comm];
        const std::size_t blocks = is_eztraces_ ? 1 : size;
        const auto add = [&](Operation kind, std::uint64_t bytes) {
            recording_->add_calls(1, kind, id, rank_, one_of(bytes));
        };
        // A root's own sizes depend on whether it worked in place, so the next member speaks for it.
        const auto follows_root = [&] {
            return std::cmp_equal(group->ranks[(index + size - 1) % size], world_rank(*group, root));
        };
        switch (operation) {
        case OTF2_COLLECTIVE_OP_BCAST:
            if (follows_root()) {
                recording_->add_calls(1, Operation::broadcast, id, world_rank(*group, root),
                                      one_of(received));
            }
            return;
        case OTF2_COLLECTIVE_OP_REDUCE:
            if (follows_root()) {
                recording_->add_reductions(1, id, world_rank(*group, root), one_of(sent));
            }
            return;
        case OTF2_COLLECTIVE_OP_GATHER:
        case OTF2_COLLECTIVE_OP_GATHERV:
            return add_transfer(comm, root, sent, 0);
        case OTF2_COLLECTIVE_OP_SCATTER:
        case OTF2_COLLECTIVE_OP_SCATTERV:
            return add_transfer(comm, root, 0, received);
        case OTF2_COLLECTIVE_OP_BARRIER:
        case OTF2_COLLECTIVE_OP_ALLREDUCE:
            return add(Operation::allreduce, received / blocks);
        case OTF2_COLLECTIVE_OP_ALLGATHER:
            return add(Operation::allgather, received * (size / blocks));
        case OTF2_COLLECTIVE_OP_ALLGATHERV:
            return add(Operation::allgather, received);
        case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
        case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
            return add(Operation::reduce_scatter, sent);
        case OTF2_COLLECTIVE_OP_ALLTOALL:
            return add(Operation::alltoall, sent / blocks);
        case OTF2_COLLECTIVE_OP_ALLTOALLV:
        case OTF2_COLLECTIVE_OP_ALLTOALLW:
        case OTF2_COLLECTIVE_OP_SCAN:
        case OTF2_COLLECTIVE_OP_EXSCAN:
            gaps_.insert(
                "a trace does not say what each pair sent in MPI_Alltoallv, MPI_Alltoallw or a scan, so "
                "those are left out; topomgr run --record has them");
            return;
        default:
            return;
        }
    }

    void cross_region(OTF2_RegionRef region, int direction) {
        if (mpi_regions_.contains(region)) {
            clock_.entered = clock_.depth == 0 ? clock_.last : clock_.entered;
            clock_.depth += direction;
            clock_.in_mpi += clock_.depth == 0 ? clock_.last - clock_.entered : 0;
        }
    }

    OTF2_Reader* reader_;
    std::exception_ptr failure_;
    bool is_eztraces_ = false;
    double ticks_per_second_ = 1;
    std::vector<std::uint64_t> locations_of_ranks_;
    std::map<OTF2_LocationRef, OTF2_LocationGroupRef> processes_;
    std::map<OTF2_GroupRef, Group> groups_;
    std::map<OTF2_CommRef, OTF2_GroupRef> group_of_comm_;
    std::map<OTF2_RmaWinRef, OTF2_CommRef> comm_of_window_;
    std::unordered_set<OTF2_RegionRef> mpi_regions_;

    std::optional<Recording> recording_;
    RecordedRun run_;
    std::set<std::string> gaps_;
    // Of the location that is being read.
    int rank_ = 0;
    Clock clock_;
    std::map<OTF2_CommRef, std::size_t> indices_;
};

void TraceReader::read_definitions() {
    constexpr auto clock = [](TraceReader& self, std::uint64_t resolution, auto...) {
        self.ticks_per_second_ = std::max(1.0, static_cast<double>(resolution));
    };
    constexpr auto text = [](TraceReader& self, auto, const char* name) {
        self.is_eztraces_ |= std::string_view(name) == "EZTrace finalize";
    };
    constexpr auto location = [](TraceReader& self, OTF2_LocationRef id, auto, auto, auto,
                                 OTF2_LocationGroupRef process) { self.processes_[id] = process; };
    constexpr auto group = [](TraceReader& self, OTF2_GroupRef id, auto, OTF2_GroupType type,
                              OTF2_Paradigm paradigm, OTF2_GroupFlag flags, std::uint32_t count,
                              const std::uint64_t* members) {
        if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
            self.locations_of_ranks_.assign(members, members + count);
        } else if (paradigm == OTF2_PARADIGM_MPI && type == OTF2_GROUP_TYPE_COMM_GROUP) {
            self.groups_[id] = {{members, members + count}, (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
        }
    };
    constexpr auto comm = [](TraceReader& self, OTF2_CommRef id, auto, OTF2_GroupRef members, auto...) {
        self.group_of_comm_[id] = members;
    };
    constexpr auto window = [](TraceReader& self, OTF2_RmaWinRef id, auto, OTF2_CommRef over, auto...) {
        self.comm_of_window_[id] = over;
    };
    constexpr auto region = [](TraceReader& self, OTF2_RegionRef id, auto, auto, auto, auto,
                               OTF2_Paradigm paradigm, auto...) {
        if (paradigm == OTF2_PARADIGM_MPI) {
            self.mpi_regions_.insert(id);
        }
    };
    const auto callbacks = owned<OTF2_GlobalDefReaderCallbacks_Delete>(OTF2_GlobalDefReaderCallbacks_New());
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks.get(), definition<clock>);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks.get(), definition<text>);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks.get(), definition<location>);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks.get(), definition<group>);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks.get(), definition<comm>);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks.get(), definition<window>);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks.get(), definition<region>);
    OTF2_GlobalDefReader* definitions = OTF2_Reader_GetGlobalDefReader(reader_);
    if (definitions == nullptr) {
        fail("the trace's definitions, which belong beside this file, are missing");
    }
    std::uint64_t count = 0;
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader_, definitions, callbacks.get(), this));
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader_, definitions, &count));
}

void TraceReader::read_events(OTF2_LocationRef location, int rank) {
    constexpr auto send = [](TraceReader& self, std::uint32_t to, OTF2_CommRef comm, auto,
                             std::uint64_t bytes, auto...) { self.add_transfer(comm, to, bytes, 0); };
    constexpr auto collective = [](TraceReader& self, OTF2_CollectiveOp operation, OTF2_CommRef comm,
                                   std::uint32_t root, std::uint64_t sent, std::uint64_t received,
                                   auto...) { self.add_collective(operation, comm, root, sent, received); };
    constexpr auto put = [](TraceReader& self, OTF2_RmaWinRef window, std::uint32_t peer, std::uint64_t bytes,
                            auto) {
        self.add_transfer(entry_in(self.comm_of_window_, window, "window"), peer, bytes, 0);
    };
    constexpr auto get = [](TraceReader& self, OTF2_RmaWinRef window, std::uint32_t peer, std::uint64_t bytes,
                            auto) {
        self.add_transfer(entry_in(self.comm_of_window_, window, "window"), peer, 0, bytes);
    };
    constexpr auto atomic = [](TraceReader& self, OTF2_RmaWinRef window, std::uint32_t peer, auto,
                               std::uint64_t sent, std::uint64_t fetched, auto) {
        self.add_transfer(entry_in(self.comm_of_window_, window, "window"), peer, sent, fetched);
    };
    constexpr auto enter = [](TraceReader& self, OTF2_RegionRef region) { self.cross_region(region, 1); };
    constexpr auto leave = [](TraceReader& self, OTF2_RegionRef region) { self.cross_region(region, -1); };
    const auto callbacks = owned<OTF2_EvtReaderCallbacks_Delete>(OTF2_EvtReaderCallbacks_New());
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks.get(), event<send>);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks.get(), event<send>);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks.get(), event<collective>);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks.get(), event<collective>);
    OTF2_EvtReaderCallbacks_SetRmaPutCallback(callbacks.get(), event<put>);
    OTF2_EvtReaderCallbacks_SetRmaGetCallback(callbacks.get(), event<get>);
    OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(callbacks.get(), event<atomic>);
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks.get(), event<enter>);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks.get(), event<leave>);

    rank_ = rank;
    clock_ = {};
    indices_.clear();
    OTF2_EvtReader* events = OTF2_Reader_GetEvtReader(reader_, location);
    if (events == nullptr) {
        fail("the events of rank {}, which belong in a folder beside this file, are missing", rank);
    }
    std::uint64_t count = 0;
    // These map a location's own numbers for communicators and regions to the trace's.
    if (OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader_, location)) {
        check(OTF2_Reader_ReadAllLocalDefinitions(reader_, definitions, &count));
        check(OTF2_Reader_CloseDefReader(reader_, definitions));
    }
    check(OTF2_Reader_RegisterEvtCallbacks(reader_, events, callbacks.get(), this));
    check(OTF2_Reader_ReadAllLocalEvents(reader_, events, &count));
    check(OTF2_Reader_CloseEvtReader(reader_, events));
    if (location == locations_of_ranks_[rank] && clock_.first) {
        const double seconds = static_cast<double>(clock_.last - *clock_.first) / ticks_per_second_;
        run_ = {std::max(run_.seconds, seconds),
                std::max(run_.computing_seconds,
                         seconds - static_cast<double>(clock_.in_mpi) / ticks_per_second_)};
    }
}
} // namespace

Profile read_otf2_trace(const std::filesystem::path& anchor) {
    const QuietOtf2 quiet;
    return in_context(anchor.string(), [&] {
        return TraceReader(owned<OTF2_Reader_Close>(OTF2_Reader_Open(anchor.c_str())).get()).read();
    });
}
} // namespace topomgr
#endif
