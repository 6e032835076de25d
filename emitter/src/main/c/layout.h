/* The file that a member of a job shares with its collector. RingFile.java and Records.java read
 * it; the integration tests run this writer against that reader.
 *
 *        0  header        written by the member
 *     4096  control page  written by the collector
 *     8192  saved names   the collector's copy of the NAME records, for its successor
 *   192512  periods       written by the collector: by a name's number, 0 until it has one
 *   262144  ring          64-bit words; absent in the file of a `kymo run` wrapper
 *            answers       written by the collector; only in the file of a process that is tuned
 *
 * The member holds an open-file-description lock on the file through its mapping, so the lock
 * goes exactly when the process exits, is killed or execs. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define RING_MAGIC UINT64_C(0x474e49524f4d594b) /* "KYMORING" */
#define RING_VERSION 1

typedef _Atomic uint64_t shared_word;

/* A wrapper that was signalled to end is HURRIED, and will not wait long for its report. */
enum member_state { MEMBER_RUNNING, MEMBER_FINALIZED, MEMBER_EXITED, MEMBER_HURRIED };
enum reader_state { READER_ABSENT, READER_ATTACHED, READER_CLOSED, READER_REFUSED };
enum overflow_policy { OVERFLOW_UNSET, OVERFLOW_BLOCK, OVERFLOW_DROP };
enum timing_policy { POLICY_UNSET, POLICY_AUTO, POLICY_FENCE, POLICY_LAUNCH, POLICY_SAMPLED };

/* Above any name's number, with room for one "(other)" per kind and device. */
#define NAME_NUMBER_LIMIT (65536 + 4096)

/* How far apart a kernel's samples should be, as a byte: (4 + its low two bits) << the rest. */
static inline uint64_t period_ns_of(uint8_t code) { return (UINT64_C(4) + code % 4) << code / 4; }
#define WEIGHT_LIMIT (1 << 24)

/* Times are CLOCK_MONOTONIC. A position is lap << 32 | word index. */
struct ring_file {
  uint64_t magic;
  uint64_t version;
  uint64_t capacity_words;
  _Alignas(128) shared_word write_position; /* read by the collector only once the member left */
  _Alignas(128) shared_word state;          /* enum member_state; its release publishes end_ns */
  shared_word end_ns;
  shared_word dropped; /* callbacks */
  shared_word blocked_ns;
  shared_word gone;                     /* no longer waits for a report */
  _Alignas(512) shared_word in_gap[64]; /* a bit per thread, from a drop until its next CLOCK */
  _Alignas(1024) char identity[3072];   /* key=value strings, then an empty one */

  shared_word read_position; /* its release hands the words before it back to the writers */
  shared_word consumed;      /* callbacks before read_position */
  shared_word heartbeat_ns;
  shared_word sleeping; /* the reader wants member_wake */
  shared_word saved_name_words;
  shared_word collectors;           /* how many have attached */
  shared_word epoch_seconds;        /* of the first one's events, which a successor keeps */
  _Alignas(128) shared_word reader; /* enum reader_state */
  shared_word dismissed;            /* the member may leave, with its report file if there is one */
  shared_word overflow;             /* enum overflow_policy */
  shared_word timing;               /* enum timing_policy */
  shared_word first_samples_waived; /* how many fewer of each kernel's first launches to fence */

  _Alignas(4096) uint64_t saved_names[23040];
  _Atomic uint8_t periods[NAME_NUMBER_LIMIT];
  shared_word words[];
};

_Static_assert(offsetof(struct ring_file, state) == 256, "header");
_Static_assert(offsetof(struct ring_file, read_position) == 4096, "control page");
_Static_assert(offsetof(struct ring_file, reader) == 4224, "control page");
_Static_assert(offsetof(struct ring_file, periods) == 192512, "periods");
_Static_assert(offsetof(struct ring_file, words) == 262144, "ring");

#define PROBLEM_LIMIT 1024
#define OUTPUT_LIMIT 14
#define KEEP_DEFAULT UINT16_MAX /* in place of a candidate's index */

/* The state is serial << 32 | ANSWER_SEARCHING | log2(stride), and 0 until there is an answer. Its
 * release publishes the choices. A trial is for one request; each new answer has a new serial. */
struct answer {
  shared_word state;
  uint16_t best[OUTPUT_LIMIT];
  uint16_t trial[OUTPUT_LIMIT];
};

enum { ANSWER_STRIDE_BITS = 31, ANSWER_SEARCHING = 32 };

static inline const struct answer *answers_of(const struct ring_file *file) {
  return (const struct answer *)(file->words + file->capacity_words);
}

/* A record's first word, whose release store commits the record:
 *
 *   63             37 36         18 17        6 5      1   0
 *   | ns since CLOCK |  argument   |  thread   |  type  | lap |
 *
 * It is committed when its type is not 0 and its lap bit is that of its position, so the reader
 * need not clear it. From RECORD_PADDING on, the argument counts the words that follow, and the
 * reader clears those. A text is its length in bytes, then the bytes, padded to a word. */
#define TYPE_SHIFT 1
#define THREAD_SHIFT 6
#define ARGUMENT_SHIFT 18
#define TIME_SHIFT 37
#define THREAD_LIMIT (1u << (ARGUMENT_SHIFT - THREAD_SHIFT))
#define ARGUMENT_LIMIT (1u << (TIME_SHIFT - ARGUMENT_SHIFT))

enum record_type {
  RECORD_BEGIN = 1, /* kernel or fence: name. Its id is this thread's previous id + 1 */
  RECORD_END,       /* this thread's latest id minus the id that ends */
  RECORD_PUSH,      /* name */
  RECORD_POP,
  RECORD_CREATE_SECTION,
  RECORD_END_COPY,        /* 1 if only its launch could be timed */
  RECORD_PADDING = 8,     /* up to the end of the ring */
  RECORD_PENDING,         /* claimed and still being written */
  RECORD_NAME,            /* name number, name key, text */
  RECORD_CLOCK,           /* ns, latest id, enum clock_flags, depth, (name, start ns) per region */
  RECORD_END_BY_ID,       /* id, 1 if only its launch could be timed */
  RECORD_START_SECTION,   /* section id, name or NO_NAME */
  RECORD_STOP_SECTION,    /* likewise */
  RECORD_DESTROY_SECTION, /* likewise */
  RECORD_MARK,            /* text */
  RECORD_ALLOCATE,        /* address, bytes, space text, label text */
  RECORD_DEALLOCATE,      /* likewise */
  RECORD_BEGIN_COPY,      /* bytes, timing, source space and label, destination space and label */
  RECORD_SYNC_VIEW,       /* address, on device, label text */
  RECORD_MODIFY_VIEW,     /* likewise */
  RECORD_METADATA,        /* key text, value text */
  /* These are no callbacks, and hold their own times. */
  RECORD_SUBMIT,      /* enum submit_flags << 32 | call, ns */
  RECORD_DEVICE_WORK, /* (name << 32 | call, stream << 32 | device id, start ns, end ns) per piece
                       */
  RECORD_SETTLED,     /* ns and dropped as in tracer_progress, 1 if it is the last */
  RECORD_SAMPLE,      /* kernel's id, name, weight, 1 for its first launch, FencedLaunch's ns */
  RECORD_PROBLEM, /* count of numbers, then the numbers and texts that TuningDecoder.java reads */
  RECORD_OUTCOME, /* problem, enum outcome_flags, start, end, waited ns, requests, goal, choice */
};

enum variable_flags { VARIABLE_ORDERED = 4, VARIABLE_BINNED = 8 }; /* above its type */
enum outcome_flags {
  OUTCOME_OF_TRIAL = 1,
  OUTCOME_DISTURBED = 2,
  OUTCOME_FENCED = 4,
  OUTCOME_UNTIMED = 8,
  OUTCOME_MINIMIZES = 16,
  OUTCOME_MAXIMIZES = 32
};

enum submit_flags { SUBMIT_KERNEL = 1 /* exactly one */, SUBMIT_PLACED = 2 /* it has a thread */ };

enum clock_flags { CLOCK_AFTER_GAP = 1, CLOCK_NEW_THREAD = 2 };

/* A name key is timing << 40 | kind << 32 | Kokkos device id. The text of a KIND_GPU name
 * identifies that device, and a KIND_NOTICE is for the report. */
enum kind {
  KIND_FOR,
  KIND_REDUCE,
  KIND_SCAN,
  KIND_FENCE,
  KIND_REGION,
  KIND_SECTION,
  KIND_GPU,
  KIND_NATIVE,
  KIND_NOTICE,
  KIND_UNSENT
};
enum timing { TIMING_HOST, TIMING_FENCED, TIMING_LAUNCH, TIMING_DEVICE, TIMING_SAMPLED };
#define NO_NAME UINT32_MAX

/* An id is ID_MARK | thread << 48 | count; the mark keeps a made-up id from matching. */
#define ID_MARK (UINT64_C(1) << 60)
#define ID_THREAD_SHIFT 48

/* Deeper regions count as part of the one at this depth. */
#define REGION_DEPTH_LIMIT 1024
