// The run's conditions, the files of its record, and what is noted when it ends badly.
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <unordered_map>

#include "recorder.h"

namespace pk::record {
namespace {

// Mapped, so that it outlives a crash. journal.py and progress.py know this layout.
struct State {
    char read_stdin;
    char running[1023];
    Progress progress;
};

size_t setting(const char *name, size_t fallback) {
    const char *value = std::getenv(name);
    return value ? std::strtoull(value, nullptr, 10) : fallback;
}

int create(const char *name) {
    const char *folder = std::getenv("PK_RECORD");
    if (!folder) return -1;
    const std::string own = std::getenv("PK_RANKS") ? "/rank-" + std::to_string(rank()) : "";
    return open((folder + own + "/" + name).c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

bool write_all(int file, const char *data, size_t bytes) {
    while (bytes > 0) {
        const ssize_t written = write(file, data, bytes);
        if (written < 0 && (errno == ENOSPC || errno == EDQUOT)) {
            // A record with a hole in it must never be judged, and there is no room to say so in it.
            static const char message[] = "porting-kit: no room to record\n";
            static_cast<void>(!write(2, message, sizeof message - 1));
            _exit(1);
        }
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) data += written, bytes -= written;
    }
    return true;
}

State &state() {
    static State *const mapped = static_cast<State *>(map_file("state", sizeof(State)));
    return *mapped;
}

void note_stdin() { state().read_stdin = feof_unlocked(stdin) != 0; }

void on_fatal_signal(int number) {
    note_stdin();
    raise(number);  // the handler was reset on entry
}

__attribute__((constructor(101))) void start() {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_dumps{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dumps);
    if (std::getenv("PK_RANKS") && conditions().mode != Mode::plain)
        dup2(create("stdout"), STDOUT_FILENO), dup2(create("stderr"), STDERR_FILENO);
    // Whole lines: what was printed before a crash arrives, and a device's printf cannot split a line.
    setvbuf(stdout, nullptr, _IOLBF, 1 << 16);
    state();
    std::atexit(note_stdin);
    struct sigaction action{};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_RESETHAND | SA_NODEFER;
    for (int number : {SIGTERM, SIGABRT, SIGFPE, SIGSEGV}) sigaction(number, &action, nullptr);
}

}  // namespace

// As each launcher tells a process, ahead of MPI_Init.
int rank() {
    return std::getenv("PK_RANKS") ? setting("OMPI_COMM_WORLD_RANK", setting("PMI_RANK", setting("PMIX_RANK", 0))) : 0;
}

const Conditions &conditions() {
    static const Conditions read{
        Mode(setting("PK_MODE", 0)),
        int(setting("PK_FILL", 0)),
        int(setting("PK_ORDER", 0)),
        int(setting("PK_LANES", 32)),
        setting("PK_OTHER_CLOCK", 0) != 0,
        setting("PK_OTHER_DEVICE", 0) != 0,
        setting("PK_WAITS", 0) != 0,
        setting("PK_ONLY_FIBERS", 0) != 0,
        int(setting("PK_SAMPLES", 0)),
        int(setting("PK_ROUNDING", 0)),
        int(setting("PK_CORES", 1)),
        setting("PK_RECORD_LIMIT", 0),
        setting("PK_DEVICE_MEMORY", size_t(1) << 31),
        int(setting("PK_DEVICES", 1)),
        int(setting("PK_TICK", 1)),
    };
    return read;
}

Entry::Entry(std::string_view kind, int file) : line_("{\"kind\":\"" + std::string(kind) + '"'), file_(file) {}

Entry::~Entry() {
    static const int journal = create("journal");
    line_ += "}\n";
    write_all(file_ < 0 ? journal : file_, line_.data(), line_.size());
}

Entry &Entry::text(std::string_view key, std::string_view value) {
    line_.append(",\"").append(key).append("\":\"");
    for (const unsigned char c : value) {
        char escaped[8];
        if (c < ' ' || c == '"' || c == '\\')
            line_.append(escaped, std::snprintf(escaped, sizeof escaped, "\\u%04x", c));
        else
            line_ += c;
    }
    line_ += '"';
    return *this;
}

Entry &Entry::number(std::string_view key, uint64_t value) {
    line_.append(",\"").append(key).append("\":").append(std::to_string(value));
    return *this;
}

void observe(const char *topic) {
    static std::mutex lock;
    static auto &observed = *new std::set<std::string_view>;
    const std::lock_guard guard(lock);
    if (observed.insert(topic).second) Entry("observation").text("topic", topic);
}

void set_running(std::string_view kernel) {
    const size_t length = std::min(kernel.size(), sizeof(State::running) - 1);
    std::copy_n(kernel.begin(), length, state().running)[0] = '\0';
}

Progress &progress() { return state().progress; }

void *map_file(const char *name, size_t bytes) {
    const int file = create(name);
    if (file < 0 || ftruncate(file, bytes) != 0) return std::calloc(1, bytes);
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? std::calloc(1, bytes) : memory;
}

static std::optional<size_t> append(const void *data, size_t bytes) {
    static const int file = create("data");
    static size_t size = 0;
    static bool failed = false;
    static std::mutex lock;
    const std::lock_guard guard(lock);
    const char padding[64] = {};  // keeps every array aligned for NumPy
    const size_t offset = size, gap = -bytes % sizeof padding;
    if (failed) return std::nullopt;
    if (offset + bytes > conditions().record_limit) {
        failed = true;
        Entry("unrecorded").text("what", "its buffers pass the limit that PORTING_KIT_RECORD_MB sets");
    } else if (!write_all(file, static_cast<const char *>(data), bytes) || !write_all(file, padding, gap)) {
        failed = true;
        Entry("unrecorded").text("what", std::string("a buffer could not be written: ") + std::strerror(errno));
    }
    size += bytes + gap;
    return failed ? std::nullopt : std::optional(offset);
}

std::optional<size_t> store(const void *data, size_t bytes) {
    if (bytes < 4096) return append(data, bytes);
    static std::mutex lock;
    static auto &by_hash = *new std::unordered_map<size_t, std::optional<size_t>>;
    const size_t hash = hash_of(data, bytes);
    const std::lock_guard guard(lock);
    const auto [found, is_new] = by_hash.try_emplace(hash);
    return is_new ? found->second = append(data, bytes) : found->second;
}

}  // namespace pk::record
