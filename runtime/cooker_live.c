#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include "cooker_live.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#endif
typedef SOCKET Socket;
#define WOULD_BLOCK() (WSAGetLastError() == WSAEWOULDBLOCK || WSAGetLastError() == WSAENOTCONN)
#else
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
typedef int Socket;
#define INVALID_SOCKET (-1)
#define closesocket close
#define WOULD_BLOCK() (errno == EAGAIN || errno == EINPROGRESS || errno == ENOTCONN || errno == EINTR)
#endif
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

enum { PROTOCOL = 1, PREFIX_SIZE = 4, MAX_MESSAGE = 256 << 20, READ_SIZE = 64 << 10, CONNECT_SECONDS = 3 };
/* These are msgpack's first bytes. The client always sends the widest form of each type. */
enum { WIRE_NIL = 0xC0, WIRE_BINARY = 0xC6, WIRE_NUMBER = 0xCE, WIRE_TEXT = 0xDB, WIRE_ARRAY = 0xDD, WIRE_MAP = 0xDF };

typedef struct Buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} Buffer;

/* A use is a permutation that the engine wants updates for. It is kept so that it can be sent again after a
 * reconnection. */
typedef struct Use {
    struct Use *next;
    uint32_t id;
    Buffer request; /* This holds the shader's name and the defines as msgpack. */
    uint32_t held_size;
    uint8_t held[(COOKER_MAX_STAGES + 1 + COOKER_MAX_CONSTANTS) * 2 * COOKER_DIGEST_SIZE];
} Use;

struct CookerLive {
    CookerAllocator allocator;
    struct sockaddr_in address;
    Socket socket;
    bool connected;
    time_t last_attempt;
    Buffer outgoing, incoming, error;
    Use *uses;
};

/* ---- Writing ---- */

static void *allocate(const CookerAllocator *allocator, size_t size)
{
    void *memory = allocator && allocator->allocate ? allocator->allocate(allocator->user, size) : malloc(size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void release(const CookerLive *live, void *memory)
{
    if (memory && live->allocator.release)
        live->allocator.release(live->allocator.user, memory);
    else
        free(memory);
}

static bool reserve(const CookerLive *live, Buffer *buffer, size_t extra)
{
    if (buffer->size + extra > buffer->capacity && !buffer->failed) {
        uint8_t *larger = (uint8_t *)allocate(&live->allocator, 2 * (buffer->size + extra));
        buffer->failed = !larger;
        if (!larger)
            return false;
        if (buffer->size)
            memcpy(larger, buffer->data, buffer->size);
        release(live, buffer->data);
        buffer->data = larger;
        buffer->capacity = 2 * (buffer->size + extra);
    }
    return !buffer->failed;
}

static void put(const CookerLive *live, Buffer *buffer, const void *data, size_t size)
{
    if (size && reserve(live, buffer, size)) {
        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
}

static void put_head(const CookerLive *live, Buffer *buffer, uint8_t first, size_t number)
{
    uint8_t head[] = {first, (uint8_t)(number >> 24), (uint8_t)(number >> 16), (uint8_t)(number >> 8), (uint8_t)number};
    put(live, buffer, head, first == WIRE_NIL ? 1 : sizeof head);
}

static void put_text(const CookerLive *live, Buffer *buffer, const char *text)
{
    put_head(live, buffer, text ? WIRE_TEXT : WIRE_NIL, text ? strlen(text) : 0);
    put(live, buffer, text, text ? strlen(text) : 0);
}

static void consume(Buffer *buffer, size_t size)
{
    memmove(buffer->data, buffer->data + size, buffer->size - size);
    buffer->size -= size;
}

/* Queues the message [verb, number]. For a use, the message is [verb, id, shader, defines, held]. */
static void queue(CookerLive *live, const char *verb, uint32_t number, const Use *use)
{
    Buffer *out = &live->outgoing;
    size_t start = out->size;
    if (live->socket == INVALID_SOCKET)
        return;
    put(live, out, "size", PREFIX_SIZE);
    put_head(live, out, WIRE_ARRAY, use ? 5 : 2);
    put_text(live, out, verb);
    put_head(live, out, WIRE_NUMBER, number);
    if (use) {
        put(live, out, use->request.data, use->request.size);
        put_head(live, out, WIRE_BINARY, use->held_size);
        put(live, out, use->held, use->held_size);
    }
    for (size_t at = 0; at < PREFIX_SIZE && !out->failed; at++)
        out->data[start + at] = (uint8_t)((out->size - start - PREFIX_SIZE) >> 8 * at);
}

/* ---- The connection ---- */

static void disconnect(CookerLive *live)
{
    if (live->socket != INVALID_SOCKET)
        closesocket(live->socket);
    live->socket = INVALID_SOCKET;
    live->outgoing.size = live->incoming.size = 0;
    live->connected = live->outgoing.failed = live->incoming.failed = false;
}

static void start_connecting(CookerLive *live)
{
    int yes = 1;
    live->last_attempt = time(NULL);
    if ((live->socket = socket(AF_INET, SOCK_STREAM, 0)) == INVALID_SOCKET)
        return;
#ifdef _WIN32
    u_long non_blocking = 1;
    ioctlsocket(live->socket, (long)FIONBIO, &non_blocking);
    SetHandleInformation((HANDLE)live->socket, HANDLE_FLAG_INHERIT, 0);
#else
    fcntl(live->socket, F_SETFL, O_NONBLOCK);
    fcntl(live->socket, F_SETFD, FD_CLOEXEC);
#endif
#ifdef SO_NOSIGPIPE
    setsockopt(live->socket, SOL_SOCKET, SO_NOSIGPIPE, &yes, sizeof yes);
#endif
    setsockopt(live->socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&yes, sizeof yes);
    if (connect(live->socket, (const struct sockaddr *)&live->address, sizeof live->address) && !WOULD_BLOCK())
        disconnect(live);
    queue(live, "hello", PROTOCOL, NULL);
    for (const Use *use = live->uses; use; use = use->next)
        queue(live, "use", use->id, use);
}

/* Sends as much of the queue as the socket takes. Returns false if the connection is lost. */
static bool send_queued(CookerLive *live)
{
    Buffer *out = &live->outgoing;
    while (out->size && !out->failed) {
        int size = out->size < READ_SIZE ? (int)out->size : READ_SIZE;
        long sent = (long)send(live->socket, (const char *)out->data, size, MSG_NOSIGNAL);
        if (sent < 0)
            return WOULD_BLOCK() && (live->connected || difftime(time(NULL), live->last_attempt) < CONNECT_SECONDS);
        live->connected = true;
        consume(out, (size_t)sent);
    }
    return !out->failed;
}

/* Returns the size of the first message with its prefix, or 0 while that message is incomplete. */
static size_t complete_size(const Buffer *in)
{
    size_t size = 0;
    for (size_t at = PREFIX_SIZE; in->size >= PREFIX_SIZE && at--;)
        size = size << 8 | in->data[at];
    return in->size >= PREFIX_SIZE && size <= in->size - PREFIX_SIZE ? PREFIX_SIZE + size : 0;
}

static bool receive(CookerLive *live)
{
    Buffer *in = &live->incoming;
    while (!complete_size(in)) {
        if (in->size > MAX_MESSAGE || !reserve(live, in, READ_SIZE))
            return false;
        long received = (long)recv(live->socket, (char *)in->data + in->size, READ_SIZE, 0);
        if (received <= 0)
            return received < 0 && WOULD_BLOCK();
        in->size += (size_t)received;
    }
    return true;
}

/* ---- Reading ---- */

typedef struct Reader {
    const uint8_t *at, *end;
} Reader;

/* Reads a whole number, or the length of an array, a text or a binary. For a text or a binary, it points `data` at the
 * bytes. */
static bool read_item(Reader *reader, uint32_t *number, const uint8_t **data)
{
    if (reader->at == reader->end)
        return false;
    uint8_t first = *reader->at++;
    bool is_binary = first >= 0xC4 && first <= WIRE_BINARY, is_long_text = first >= 0xD9 && first <= WIRE_TEXT;
    bool is_wide = is_binary || is_long_text || (first >= 0xCC && first <= WIRE_NUMBER);
    *number = first < 0x80 ? first : is_wide ? 0 : first & (first < 0xA0 ? 0x0F : 0x1F);
    for (int left = is_wide ? 1 << (first - is_long_text) % 4 : 0; left; left--) {
        if (reader->at == reader->end)
            return false;
        *number = *number << 8 | *reader->at++;
    }
    size_t length = is_binary || is_long_text || (first >= 0xA0 && first < WIRE_NIL) ? *number : 0;
    if (length > (size_t)(reader->end - reader->at) || (data && length != *number))
        return false;
    if (data)
        *data = reader->at;
    reader->at += length;
    return first < WIRE_NIL || is_wide;
}

static void hold(Use *use, const CookerStageSet *stages)
{
    use->held_size = 0;
    for (uint32_t at = 0; stages && at < stages->stage_count; at++, use->held_size += 2 * COOKER_DIGEST_SIZE) {
        memcpy(use->held + use->held_size, stages->stages[at].module_digest, COOKER_DIGEST_SIZE);
        memcpy(use->held + use->held_size + COOKER_DIGEST_SIZE, stages->stages[at].header_digest, COOKER_DIGEST_SIZE);
    }
    const CookerStoredPipeline *stored = use->held_size ? stages->stages[0].stored : NULL;
    for (int twice = 0; stored && twice < 2; twice++, use->held_size += COOKER_DIGEST_SIZE)
        memcpy(use->held + use->held_size, stored->digest, COOKER_DIGEST_SIZE);
    uint32_t constants = use->held_size ? stages->stages[0].constant_count : 0;
    for (uint32_t at = 0; at < constants; at++, use->held_size += 2 * COOKER_DIGEST_SIZE) {
        memset(use->held + use->held_size, 0, 2 * COOKER_DIGEST_SIZE);
        for (int byte = 0; byte < 4; byte++)
            use->held[use->held_size + (size_t)byte] = (uint8_t)(stages->stages[0].constants[at].bits >> 8 * byte);
    }
}

/* Loads the stages of an update, which is a bundle with one permutation. */
static CookerResult load_update(const CookerLive *live, const uint8_t *data, size_t size, const CookerStageSet **stages)
{
    const CookerBundle *bundle;
    const CookerShader *shader = NULL;
    CookerResult result = cooker_open(data, size, live->allocator.allocate ? &live->allocator : NULL, &bundle);
    if (result == COOKER_OK)
        result = cooker_shader_at(bundle, 0, &shader);
    if (result == COOKER_OK)
        result = cooker_load(shader, 0, stages);
    cooker_free_shader(shader);
    cooker_close(bundle);
    return result;
}

static Use **find_use(CookerLive *live, uint32_t id)
{
    Use **link = &live->uses;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    return link;
}

static bool is_verb(const uint8_t *text, size_t size, const char *verb)
{
    return size == strlen(verb) && !memcmp(text, verb, size);
}

/* Reads the message [verb, id, payload] into an event. Returns false if the message is garbled, unknown, or about a
 * dropped id. */
static bool read_event(CookerLive *live, Reader reader, CookerLiveEvent *event)
{
    const uint8_t *verb, *payload;
    uint32_t count, verb_size, size;
    Use *use;
    if (!read_item(&reader, &count, NULL) || !read_item(&reader, &verb_size, &verb) ||
        !read_item(&reader, &event->id, NULL) || !read_item(&reader, &size, &payload) ||
        !(use = *find_use(live, event->id)))
        return false;
    event->kind = COOKER_LIVE_ERROR;
    if (is_verb(verb, verb_size, "error")) {
        live->error.size = 0;
        live->error.failed = false;
        put(live, &live->error, payload, size);
        put(live, &live->error, "", 1);
        event->error = live->error.failed ? cooker_result_text(COOKER_OUT_OF_MEMORY) : (const char *)live->error.data;
        return true;
    }
    if (!is_verb(verb, verb_size, "code") && !is_verb(verb, verb_size, "layout"))
        return false;
    CookerResult result = load_update(live, payload, size, &event->stages);
    if (result == COOKER_OK) {
        event->kind = is_verb(verb, verb_size, "code") ? COOKER_LIVE_CODE : COOKER_LIVE_LAYOUT;
        hold(use, event->stages);
    } else {
        event->error = cooker_result_text(result);
    }
    return true;
}

/* ---- The public calls ---- */

CookerLive *cooker_live_open(const char *address, uint16_t port, const CookerAllocator *allocator)
{
    struct in_addr host;
    if (inet_pton(AF_INET, address ? address : "127.0.0.1", &host) != 1)
        return NULL;
    CookerLive *live = (CookerLive *)allocate(allocator, sizeof *live);
    if (!live)
        return NULL;
#ifdef _WIN32
    WSADATA winsock;
    WSAStartup(MAKEWORD(2, 2), &winsock);
#endif
    if (allocator)
        live->allocator = *allocator;
    live->address.sin_family = AF_INET;
    live->address.sin_addr = host;
    live->address.sin_port = htons(port);
    start_connecting(live);
    return live;
}

void cooker_live_close(CookerLive *live)
{
    if (!live)
        return;
    disconnect(live);
    while (live->uses)
        cooker_live_drop(live, live->uses->id);
    release(live, live->outgoing.data);
    release(live, live->incoming.data);
    release(live, live->error.data);
    release(live, live);
#ifdef _WIN32
    WSACleanup();
#endif
}

CookerResult cooker_live_use(CookerLive *live, uint32_t id, const char *shader, const CookerDefine *defines,
                             size_t count, const CookerStageSet *held)
{
    Use *use = (Use *)allocate(&live->allocator, sizeof *use);
    if (!use)
        return COOKER_OUT_OF_MEMORY;
    cooker_live_drop(live, id);
    use->id = id;
    use->next = live->uses;
    live->uses = use;
    hold(use, held);
    put_text(live, &use->request, shader);
    size_t named = 0;
    for (size_t at = 0; at < count; at++)
        named += defines[at].name != NULL;
    put_head(live, &use->request, WIRE_MAP, named);
    for (size_t at = 0; at < count; at++) {
        if (!defines[at].name)
            continue;
        put_text(live, &use->request, defines[at].name);
        put_text(live, &use->request, defines[at].value);
    }
    if (use->request.failed) {
        cooker_live_drop(live, id);
        return COOKER_OUT_OF_MEMORY;
    }
    queue(live, "use", id, use);
    return COOKER_OK;
}

void cooker_live_drop(CookerLive *live, uint32_t id)
{
    Use **link = find_use(live, id), *use = *link;
    if (use) {
        *link = use->next;
        release(live, use->request.data);
        release(live, use);
        queue(live, "drop", id, NULL);
    }
}

bool cooker_live_poll(CookerLive *live, CookerLiveEvent *event)
{
    memset(event, 0, sizeof *event);
    if (live->socket == INVALID_SOCKET && time(NULL) != live->last_attempt)
        start_connecting(live);
    while (live->socket != INVALID_SOCKET) {
        if (!send_queued(live) || !receive(live))
            disconnect(live);
        size_t size = complete_size(&live->incoming);
        if (!size)
            break;
        Reader reader = {live->incoming.data + PREFIX_SIZE, live->incoming.data + size};
        bool is_ours = read_event(live, reader, event);
        consume(&live->incoming, size);
        if (is_ours)
            return true;
    }
    return false;
}
